package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"github.com/rollbook/rollbook/projector"
)

func init() { commands = append(commands, newProject) }

func newProject() *cobra.Command {
	c := &cobra.Command{
		Use:   "project DIR|URL --postgres URL",
		Short: "Fill a Postgres database from any copy of a log",
		Long: `Project audits a log and writes its games, rolls and moves to Postgres, where
they are the views of the schema rollbook. It goes on from where the database
stands, and may be stopped at any moment. A database holds one log.

A password may be left out of the URL, and given in PGPASSWORD or ~/.pgpass.`,
		Example: `  rollbook project https://dice.example --postgres postgres://localhost/dice --follow
  psql postgres://localhost/dice -c 'SELECT * FROM rollbook.servers'`,
		Args: cobra.ExactArgs(1),
	}
	trusted := addTrustFlags(c)
	url := c.Flags().String("postgres", "", "the `URL` of the database")
	follow := c.Flags().Bool("follow", false, "keep up with the log until stopped")
	rebuild := c.Flags().Bool("rebuild", false, "make all rows again, from entry 0")

	c.RunE = func(c *cobra.Command, args []string) (err error) {
		if *url == "" {
			return withUsage(c, errors.New("--postgres must name a database"))
		}
		progress := newProgress("projecting")
		defer progress.close()
		config := projector.Config{Rebuild: *rebuild, Progress: progress.update, Log: slog.New(slog.NewTextHandler(os.Stderr, nil))}
		if config.Trust, err = trusted.load(); err != nil {
			return err
		}
		if config.Source, err = openLog(args[0]); err != nil {
			return err
		}
		db, err := projector.Open(*url, "")
		if err != nil {
			return err
		}
		defer db.Close()
		if *follow {
			if err := db.Follow(c.Context(), config); !errors.Is(err, context.Canceled) {
				return err
			}
			return nil
		}
		report, err := db.Project(c.Context(), config)
		if err != nil {
			return err
		}
		games := report.Games
		fmt.Printf("The database holds %d entries. Games: %d verified, %d failed, %d withheld, %d open. The log is %s.\n",
			report.Size, games.Verified, games.Failed, games.Withheld, games.Open, report.Verdict)
		return nil
	}
	return c
}
