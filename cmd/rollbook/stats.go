package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/rollbook/rollbook/ledger/audit"
	"github.com/rollbook/rollbook/projector/mat"
	"github.com/rollbook/rollbook/projector/stats"
)

func init() { commands = append(commands, newStats) }

func newStats() *cobra.Command {
	var q stats.Query
	var by, since, until string
	var asJSON bool
	c := &cobra.Command{
		Use:   "stats DIR|URL|FILE...",
		Short: "Test whether the dice of a log, or of match files, are fair",
		Long: `Test whether dice are fair: doubles, pips, runs, entering from the bar, hits and more,
each against its exact chance. It reads one log, or .mat transcripts from any site.
A file of any name is a transcript, and - is standard input.

One alarm covers all tests; fair dice raise it in at most 1 report of 1,000. The
exit status is 0 with or without an alarm, and 1 if the log has a fault.`,
		Example: `  rollbook stats https://dice.example --by tag
  rollbook stats matches/*.mat --player Alice`,
		Args: cobra.MinimumNArgs(1),
	}
	trusted := addTrustFlags(c)
	c.Flags().StringVar(&by, "by", "", "compare cohorts by `KIND`: server, tag, house, scheme or player (default: all but player; for match files, player)")
	c.Flags().StringVar(&q.Player, "player", "", "count only the rolls of the player with this `NAME`, and compare their opponents")
	c.Flags().StringVar(&q.Server, "server", "", "count only the games of the server or site with this `NAME`")
	c.Flags().StringVar(&since, "since", "", "count only games that began at or after this `TIME`, such as 2026-03-31 (UTC) or 2026-03-31T18:00:00Z")
	c.Flags().StringVar(&until, "until", "", "count only games that began before this `TIME`")
	c.Flags().IntVar(&q.Most, "cohorts", 0, "list only the `N` cohorts that have an alarm or are largest (default: all)")
	c.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	_ = c.RegisterFlagCompletionFunc("by", cobra.FixedCompletions([]string{"server", "tag", "house", "scheme", "player"}, cobra.ShellCompDirectiveNoFileComp))
	c.RunE = func(c *cobra.Command, args []string) error {
		if err := q.Parse(by, since, until); err != nil {
			return err
		}
		report, err := collectStats(c.Context(), args, q, trusted)
		if err != nil {
			return err
		}
		if report.Games == 0 && q != (stats.Query{By: q.By, Most: q.Most}) {
			fmt.Fprintln(os.Stderr, "No game fits --player, --server, --since and --until. To see the names, leave them out and give --by player or --by server.")
		}
		if asJSON {
			return printOutcome(true, report, "")
		}
		return printOutcome(false, nil, report.Explain())
	}
	return c
}

func collectStats(ctx context.Context, places []string, q stats.Query, trusted *trustFlags) (*stats.Report, error) {
	for _, place := range places {
		if info, err := os.Stat(place); !isURL(place) && (err != nil || !info.IsDir()) {
			continue
		}
		if len(places) > 1 {
			return nil, fmt.Errorf("%s is a folder or URL, so it is read as a log; give one log alone, or only match files", place)
		}
		return logStats(ctx, place, q, trusted)
	}
	return transcriptStats(ctx, places, q)
}

func logStats(ctx context.Context, place string, q stats.Query, trusted *trustFlags) (*stats.Report, error) {
	t, err := trusted.load()
	if err != nil {
		return nil, err
	}
	collector := stats.NewCollector(q)
	reader, err := openLog(place)
	if err == nil {
		p := newProgress("counting")
		defer p.close()
		err = collector.AddLog(ctx, reader, audit.Options{Trust: t, Batch: func(done, total int64) error {
			p.update(done, total)
			return nil
		}})
	}
	if err == nil {
		return collector.Report(), nil
	}
	if files, _ := filepath.Glob(filepath.Join(place, "*.mat")); len(files) > 0 {
		return nil, fmt.Errorf("%s is not a log; for its match files, run: rollbook stats %s", place, filepath.Join(place, "*.mat"))
	}
	return nil, err
}

func transcriptStats(ctx context.Context, patterns []string, q stats.Query) (*stats.Report, error) {
	q.By = cmp.Or(q.By, stats.ByPlayer)
	collector := stats.NewCollector(q)
	for _, pattern := range patterns {
		// The shells of Windows leave *.mat to the program.
		paths, _ := filepath.Glob(pattern)
		if _, err := os.Stat(pattern); err == nil || len(paths) == 0 {
			paths = []string{pattern}
		}
		for _, path := range paths {
			games, err := readTranscript(ctx, path)
			if errors.Is(err, os.ErrNotExist) {
				return nil, fmt.Errorf("%w; give a match file, or a log's folder or URL", err)
			}
			if errors.Is(err, mat.ErrNoGames) {
				return nil, fmt.Errorf("%w; give a match file or a log, or check one game's record with rollbook verify", err)
			}
			if err = cmp.Or(ctx.Err(), err); err != nil {
				return nil, err
			}
			if err := collector.AddTranscript(path, games); err != nil {
				return nil, err
			}
		}
	}
	return collector.Report(), nil
}
