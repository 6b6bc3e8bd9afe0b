package main

import (
	"fmt"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/rollbook/rollbook/ledger/audit"
)

func init() { commands = append(commands, newRecord) }

func newRecord() *cobra.Command {
	return &cobra.Command{
		Use:   "record DIR|URL GAME",
		Short: "Cut one game's record from any copy of a log",
		Long: `Cut one game's record from any copy of a log, and write it to standard output.

A record is one JSON file that proves its game with no network; check it with
"rollbook verify". GAME is the game's number in the log, as on its page.`,
		Example: `  rollbook record https://mirror.example/log/ 41 > game-41.json
  rollbook record data/log 41 | rollbook verify -`,
		Args: cobra.ExactArgs(2),
		RunE: func(c *cobra.Command, args []string) error {
			game, err := strconv.ParseInt(args[1], 10, 64)
			if err != nil {
				return fmt.Errorf("%.70q is not a game; give the log first and then a number, as in /games/41", args[1])
			}
			reader, err := openLog(args[0])
			if err != nil {
				return err
			}
			bar := newProgress("searching")
			record, err := audit.Record(c.Context(), reader, game, bar.update)
			bar.close()
			if err != nil {
				return err
			}
			text, err := record.MarshalJSON()
			if err == nil {
				_, err = os.Stdout.Write(text)
			}
			return err
		},
	}
}
