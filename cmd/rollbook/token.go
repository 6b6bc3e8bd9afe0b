package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"github.com/rollbook/rollbook/ledger/datadir"
	"github.com/rollbook/rollbook/ledger/roster"
)

func init() { commands = append(commands, newToken) }

func newToken() *cobra.Command {
	c := &cobra.Command{
		Use:   "token",
		Short: "Let game servers in, list them, and shut them out",
		Long: `Manage the tokens of game servers. Only their hashes are kept.

No restart is needed: a change is in force when the command returns. In a cluster,
run it on any machine whose ledger is up, and the others follow.`,
		Example: `  TOKEN=$(rollbook token add mysite --data ./data)
  rollbook token list --data ./data
  rollbook token revoke mysite --data ./data`,
	}
	c.AddCommand(newTokenAdd(), newTokenList(), newTokenRevoke(), newTokenSet())
	return c
}

// onData gives c the flag --data, and runs it on that folder.
func onData(c *cobra.Command, run func(dir *datadir.Dir, args []string) error) *cobra.Command {
	path := addDataFlag(c)
	c.RunE = func(_ *cobra.Command, args []string) error {
		dir, err := datadir.Open(*path)
		if err != nil {
			return err
		}
		return run(dir, args)
	}
	return c
}

const pseudonymsUsage = "how the log names this server's players: a `CHOICE` of stable (for good), match (fresh in each match) or none (as given)"

func newTokenAdd() *cobra.Command {
	c := &cobra.Command{
		Use:   "add NAME --data DIR",
		Short: "Make a token for a game server, and print it",
		Long: `Make a token for the game server NAME, and print it alone on standard output.
It cannot be shown again. NAME is public, stands in each of the server's seals,
and has no dots. A server may have several tokens, so that one can replace another.
A new server gets stable pseudonyms unless --pseudonyms says otherwise.`,
		Example: "  rollbook token add mysite --data ./data --pseudonyms match",
		Args:    cobra.ExactArgs(1),
	}
	pseudonyms := c.Flags().String("pseudonyms", "", pseudonymsUsage)
	return onData(c, func(dir *datadir.Dir, args []string) error {
		token, err := roster.Add(dir, args[0], *pseudonyms)
		if err != nil {
			return err
		}
		// The token is printed in any case, since it will work.
		if err = awaitRoster(c, dir); errors.Is(err, roster.ErrNotInForce) {
			c.PrintErrln(c.CommandPath()+":", err)
			err = nil
		}
		_, printErr := fmt.Fprintln(c.OutOrStdout(), token)
		return errors.Join(err, printErr)
	})
}

func newTokenSet() *cobra.Command {
	c := &cobra.Command{
		Use:     "set NAME --pseudonyms CHOICE --data DIR",
		Short:   "Change how a game server's players are named from now on",
		Example: "  rollbook token set mysite --pseudonyms none --data ./data",
		Args:    cobra.ExactArgs(1),
	}
	pseudonyms := c.Flags().String("pseudonyms", "", pseudonymsUsage)
	return onData(c, func(dir *datadir.Dir, args []string) error {
		if err := roster.Set(dir, args[0], *pseudonyms); err != nil {
			return err
		}
		return awaitRoster(c, dir)
	})
}

func newTokenRevoke() *cobra.Command {
	c := &cobra.Command{
		Use:     "revoke NAME --data DIR",
		Short:   "Revoke a game server's tokens, and cut its connections",
		Example: "  rollbook token revoke mysite --data ./data\n  rollbook token revoke mysite --id 3f2a9c01b7de --data ./data",
		Args:    cobra.ExactArgs(1),
	}
	id := c.Flags().String("id", "", "revoke only the token with this `ID`, as token list shows it")
	return onData(c, func(dir *datadir.Dir, args []string) error {
		if err := roster.Revoke(dir, args[0], *id); err != nil {
			return err
		}
		return awaitRoster(c, dir)
	})
}

func awaitRoster(c *cobra.Command, dir *datadir.Dir) error {
	ctx, cancel := context.WithTimeout(c.Context(), 15*time.Second)
	defer cancel()
	return roster.Await(ctx, dir)
}

func newTokenList() *cobra.Command {
	c := &cobra.Command{
		Use:     "list --data DIR",
		Short:   "List game servers and their tokens",
		Example: "  rollbook token list --data ./data --all --json",
		Args:    cobra.NoArgs,
	}
	all := c.Flags().Bool("all", false, "list revoked tokens too")
	asJSON := c.Flags().Bool("json", false, "print one JSON object")
	return onData(c, func(dir *datadir.Dir, _ []string) error {
		tokens, err := roster.List(dir)
		if err != nil {
			return err
		}
		tokens = slices.DeleteFunc(tokens, func(t roster.Token) bool { return t.Revoked && !*all })
		if *asJSON {
			text, err := json.Marshal(map[string]any{"tokens": tokens})
			if err == nil {
				_, err = fmt.Fprintf(c.OutOrStdout(), "%s\n", text)
			}
			return err
		}
		table := tabwriter.NewWriter(c.OutOrStdout(), 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "SERVER\tID\tPSEUDONYMS\tADDED\tSTATE")
		for _, t := range tokens {
			state := "active"
			if t.Revoked {
				state = "revoked"
			}
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", t.Server, t.ID, t.Pseudonyms, t.Added.Format(time.RFC3339), state)
		}
		return table.Flush()
	})
}
