//go:build unix

package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/rollbook/rollbook/ledger/logtest"
)

// commands times the real program, start and all, on logs of all three schemes.
func (b *bench) commands() {
	var (
		names []string
		times = map[string][]string{}
		heads = []string{"command"}
	)
	for _, config := range []logtest.Config{{Games: 6}, {Entries: b.entries, AtOnce: inFlight}} {
		config.Witnessed = true
		l := b.build(config)
		heads = append(heads, count(float64(l.Checkpoint.Size))+" entries")
		timed := func(name string, args ...string) {
			if times[name] == nil {
				names = append(names, name)
			}
			took := b.median(name, func() float64 { return b.run(io.Discard, args...).seconds })
			times[name] = append(times[name], span(took))
		}
		trusting := func(args ...string) []string { return slices.Concat(args, l.Flags()) }

		// The schemes take turns, so these are the games in the middle of the log.
		middle := len(l.Games) / 6 * 3
		timed("`record`", "record", l.Dir, fmt.Sprint(l.Games[middle]))
		for k, scheme := range []string{"sealed", "live", "correspondence"} {
			var record bytes.Buffer
			b.run(&record, "record", l.Dir, fmt.Sprint(l.Games[middle+k]))
			path := filepath.Join(b.folder(), "record.json")
			check(os.WriteFile(path, record.Bytes(), 0o600))
			timed("`verify`, a "+scheme+" game", trusting("verify", path)...)
		}
		timed("`audit`", trusting("audit", l.Dir)...)
		timed("`stats`", "stats", l.Dir)
		timed("`stats --by player`", "stats", l.Dir, "--by", "player")
		for _, format := range []string{"ndjson", "csv", "parquet"} {
			timed("`export --format "+format+"`", "export", l.Dir, "--format", format)
		}
	}
	table(heads...)
	for _, name := range names {
		row(append([]string{name}, times[name]...)...)
	}
}
