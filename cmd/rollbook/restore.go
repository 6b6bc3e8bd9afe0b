package main

import (
	"fmt"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/rollbook/rollbook/api/stack"
	"github.com/rollbook/rollbook/internal/prose"
)

func init() { commands = append(commands, newRestore) }

func newRestore() *cobra.Command {
	c := &cobra.Command{
		Use:   "restore DIR|URL --data DIR",
		Short: "Rebuild a lost or damaged stream from a copy of the log",
		Long: `Rebuild the stream from a copy of the log: the data folder's own log/, or a mirror.
Stop every rollbook serve of this log first. The data folder needs its keys.json and
settings.json. A stream that is whole is left as it is.

It refuses a copy that is shorter than a checkpoint which the data folder or a
witness holds, and one that nothing shows to be whole, since going on from it could
fork the log. No game that is open in the copy is played on.

Its flags can be set in the environment, as those of serve can.`,
		Example: `  rollbook restore ./data/log --data ./data
  rollbook restore https://mirror.example --data ./data --policy policy --nats nats://n1 --nats-creds ledger.creds`,
		Args: cobra.ExactArgs(1),
	}
	var o stack.Options
	data := addDataFlag(c)
	policy := c.Flags().String("policy", "", "ask the witnesses in this tlog-policy `FILE` what they hold (default the data folder's log/policy, or else the copy's)")
	addNATSFlags(c.Flags(), &o.NATS, &o.Replicas)
	c.RunE = func(c *cobra.Command, args []string) (err error) {
		if err := readEnvironment(c.Flags()); err != nil {
			return err
		}
		o.Data, o.Log = *data, slog.New(slog.NewTextHandler(c.ErrOrStderr(), &slog.HandlerOptions{Level: slog.LevelWarn}))
		if o.Policy, err = loadPolicy(*policy); err != nil {
			return err
		}
		source, err := openLog(args[0])
		if err != nil {
			return err
		}
		bar := newProgress("restoring")
		done, err := stack.Restore(c.Context(), o, source, bar.update)
		if bar.close(); err != nil {
			return err
		}
		_, err = fmt.Fprint(c.OutOrStdout(), explainRestore(done, source.String()))
		return err
	}
	return c
}

func explainRestore(done stack.Restored, source string) string {
	if done.Needless {
		return "The stream is whole, and is left as it was. Open games go on.\n"
	}
	var page prose.Page
	page.Paragraph("The stream is rebuilt, with %s from %s.", prose.Count(done.Copied, "entry"), source)
	if done.Salvaged > 0 {
		page.Item("Saved from the damaged stream, past the copy: %s.", prose.Count(done.Salvaged, "entry"))
	}
	if done.Lost > 0 {
		page.Item("Lost: %s, acknowledged but in no checkpoint, from index %d on. Tell the game servers.",
			prose.Count(done.Lost, "entry"), done.Copied+done.Salvaged)
	}
	if done.SetAside != "" {
		page.Item("NATS could not load its files. They are now in %s, which you may delete.", done.SetAside)
	}
	page.Paragraph("No game that was open is played on, because rolls that were shown may be missing. " +
		"At its next start the ledger reveals those whose seeds it holds: as aborted, unless they were decided. " +
		"The others take only a reveal from their game server, or lapse.")
	page.Paragraph("Next: start rollbook serve, with the flags that it had.")
	return page.String()
}
