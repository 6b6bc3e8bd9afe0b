package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/rollbook/rollbook/projector/export"
	"github.com/rollbook/rollbook/projector/stats"
)

func init() { commands = append(commands, newExport) }

func newExport() *cobra.Command {
	c := &cobra.Command{
		Use:   "export DIR|URL --format ndjson|csv|parquet|mat",
		Short: "Write a log as a table, or a match as a transcript",
		Long: `Export audits a log and streams its entries, rolls or games to standard output
or a file. Each row names the checkpoint that the export covers. The filters
choose whole games. The format mat writes the one match that they leave.`,
		Example: `  rollbook export data/log --format parquet --table rolls --output rolls.parquet
  rollbook export https://dice.example --format csv --table games --since 2026-03-01
  rollbook export data/log --format mat --server club --match m1 > m1.mat`,
		Args: cobra.ExactArgs(1),
	}
	var o export.Options
	trusted, flags := addTrustFlags(c), c.Flags()
	flags.StringVar((*string)(&o.Format), "format", "", "ndjson, csv, parquet or mat (default: the ending of --output, or ndjson)")
	flags.StringVar((*string)(&o.Table), "table", "", "what a row is: entries (the default), rolls or games")
	flags.StringVar(&o.Filter.Server, "server", "", "only the games of the server with this `NAME`")
	flags.StringVar(&o.Filter.Match, "match", "", "only the games of the match with this `NAME`")
	flags.StringVar(&o.Filter.Player, "player", "", "only the games of the player with this `PSEUDONYM`")
	since := flags.String("since", "", "only games sealed at or after this `TIME`, such as 2026-03-31 or 2026-03-31T18:00:00Z")
	until := flags.String("until", "", "only games sealed before this `TIME`")
	output := flags.StringP("output", "o", "", "write to this `FILE`, which appears only once it is whole")

	c.RunE = func(c *cobra.Command, args []string) (err error) {
		if o.Format == "" {
			o.Format = formatOf(*output)
		}
		if err := o.Check(); err != nil {
			return err
		}
		if o.Format == export.Parquet && *output == "" && term.IsTerminal(int(os.Stdout.Fd())) {
			return errors.New("a Parquet file is not text; give --output FILE")
		}
		if o.Filter.Since, err = stats.ParseTime(*since); err != nil {
			return fmt.Errorf("--since: %w", err)
		}
		if o.Filter.Until, err = stats.ParseTime(*until); err != nil {
			return fmt.Errorf("--until: %w", err)
		}
		if o.Trust, err = trusted.load(); err != nil {
			return err
		}
		source, err := openLog(args[0])
		if err != nil {
			return err
		}
		progress := newProgress("exporting")
		defer progress.close()
		o.Progress = progress.update
		var done export.Summary
		err = writeWhole(*output, func(w io.Writer) (err error) {
			done, err = export.Write(c.Context(), w, source, o)
			return err
		})
		if err == nil {
			rows := map[bool]string{false: "rows", true: "games"}[o.Format == export.Mat]
			fmt.Fprintf(os.Stderr, "exported %d %s of %s, as of its checkpoint of size %d\n", done.Rows, rows, done.Checkpoint.Origin, done.Checkpoint.Size)
		}
		return err
	}
	return c
}

func formatOf(path string) export.Format {
	named := export.Options{Format: export.Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(path), ".")))}
	if named.Check() != nil {
		return export.NDJSON
	}
	return named.Format
}

// writeWhole writes to standard output if there is no path. Otherwise a failure
// leaves the file at path as it was.
func writeWhole(path string, write func(io.Writer) error) error {
	if path == "" || path == "-" {
		return write(os.Stdout)
	}
	draft := fmt.Sprintf("%s.%d.part", path, os.Getpid())
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		draft = path // a pipe, a device or a link must not be replaced
	}
	file, err := os.Create(draft)
	if err != nil {
		return fmt.Errorf("--output: %s: %w; name a file in a folder that you can write to", path, errors.Unwrap(err))
	}
	if err = errors.Join(write(file), file.Close()); draft == path {
		return err
	}
	if err != nil {
		return errors.Join(err, os.Remove(draft))
	}
	return os.Rename(draft, path)
}
