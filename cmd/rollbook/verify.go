package main

import (
	"fmt"
	"os"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/rollbook/rollbook/events/verify"
)

func init() { commands = append(commands, newVerify) }

func newVerify() *cobra.Command {
	var asJSON bool
	var require string
	c := &cobra.Command{
		Use:   "verify FILE|URL",
		Short: "Check one game's record",
		Long: `Check one game's record: that it is a true copy, and that every roll and move in it
is right. A file needs no network. The name - reads standard input.

The exit status is 0 if the game is verified, 1 if it has failed or differs from
--mat, 2 if the record cannot be read, and 3 if the game is open, withheld,
unproven or below the required grade.`,
		Example: `  rollbook verify game-41.json
  rollbook verify https://dice.example/v1/games/41/record --policy dice.policy --require proven`,
		Args: cobra.ExactArgs(1),
	}
	trusted := addTrustFlags(c)
	c.Flags().StringVar(&require, "require", verify.Asserted.String(), "the lowest `GRADE` of precedence to accept: asserted, signed or proven")
	c.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	_ = c.RegisterFlagCompletionFunc("require", cobra.FixedCompletions([]string{"asserted", "signed", "proven"}, cobra.ShellCompDirectiveNoFileComp))
	c.RunE = func(c *cobra.Command, args []string) error {
		var least verify.Grade
		if err := least.UnmarshalText([]byte(require)); err != nil {
			return fmt.Errorf("--require: %w", err)
		}
		t, err := trusted.load()
		if err != nil {
			return err
		}
		record, err := loadRecord(c.Context(), args[0])
		if err != nil {
			return err
		}
		result := verify.Check(record, t)
		if _, asked, _, ok := gameURL(args[0]); ok && result.Game != nil && asked != strconv.FormatInt(result.Game.ID, 10) {
			return fmt.Errorf("the server was asked for game %s, and sent the record of game %d; cut the record from a log with rollbook record", asked, result.Game.ID)
		}
		keys, words, status := result.JSON(), result.Explain(), statusOf(result.Verdict)
		if status == nil && result.Grade < least {
			words += fmt.Sprintf("\nThe precedence is %s, which is below the %s that --require asks for.\n", result.Grade, least)
			status = exitUndecided
		}
		if err := printOutcome(asJSON, keys, words); err != nil {
			return err
		}
		return status
	}
	return c
}

// statusOf returns the exit status of a verdict, as in section 7 of docs/protocol.md.
func statusOf(v verify.Verdict) error {
	switch v {
	case verify.Verified:
		return nil
	case verify.Failed:
		return exitFault
	default:
		return exitUndecided
	}
}

// printOutcome prints keys as a line of JSON, or else words.
func printOutcome(asJSON bool, keys any, words string) error {
	if asJSON {
		line, err := json.Marshal(keys, jsontext.AllowInvalidUTF8(true)) // a fault may name a file
		if err != nil {
			return err
		}
		words = string(line) + "\n"
	}
	_, err := os.Stdout.WriteString(words)
	return err
}
