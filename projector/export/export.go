// Package export streams a log as a table in NDJSON, CSV or Parquet, or one of
// its matches as a transcript. Every entry is audited on its way, and every row
// names the checkpoint that the export covers. docs/analysts.md lists the columns.
package export

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/ledger/audit"
	"github.com/rollbook/rollbook/ledger/tiles"
)

// A Format is a kind of file.
type Format string

// The formats.
const (
	NDJSON  Format = "ndjson"
	CSV     Format = "csv"
	Parquet Format = "parquet"
	Mat     Format = "mat" // the one match that the filter leaves; it has no table
)

// A Filter chooses games by their seals. An empty field chooses all.
type Filter struct {
	Server, Match, Player string
	Since, Until          time.Time // sealed at or after Since, and before Until
}

func (f *Filter) takes(seal *events.Entry) bool {
	s, t := seal.Seal, time.UnixMilli(seal.T)
	return (f.Server == "" || f.Server == s.Server) && (f.Match == "" || f.Match == s.Match) &&
		(f.Player == "" || slices.Contains(s.Players[:], f.Player)) &&
		(f.Since.IsZero() || !t.Before(f.Since)) && (f.Until.IsZero() || t.Before(f.Until))
}

// Options say what to export.
type Options struct {
	Format Format
	Table  Table // [Entries] if empty
	Filter Filter
	Trust  trust.Trust
	// Progress is told how many entries have been read. It may be nil.
	Progress func(done, total int64)
}

// Check reports whether the format and the table are known, and fit each other.
func (o *Options) Check() error {
	switch {
	case encoders[o.Format] == nil && o.Format != Mat:
		return fmt.Errorf("cannot export as %.20q: choose ndjson, csv, parquet or mat", o.Format)
	case o.Table != "" && o.Format == Mat:
		return fmt.Errorf("a transcript has no table %.20q: leave that out, or choose another format", o.Table)
	case o.Table != "" && layouts[o.Table] == nil:
		return fmt.Errorf("there is no table %.20q: choose entries, rolls or games", o.Table)
	}
	return nil
}

// A Summary tells of a finished export.
type Summary struct {
	Checkpoint trust.Checkpoint
	Rows       int64 // in a transcript, games
}

// Write exports the log up to its newest checkpoint. Its memory grows with the log
// no faster than an audit's. After an error, what it has written is to be thrown away.
func Write(ctx context.Context, w io.Writer, source *tiles.Reader, o Options) (Summary, error) {
	if err := o.Check(); err != nil {
		return Summary{}, err
	}
	note, err := source.Checkpoint(ctx)
	if err != nil {
		return Summary{}, err
	}
	// The audit checks the signature before it shows the first entry.
	x := &export{Options: o, source: source, open: map[int64]*game{}}
	if x.Checkpoint, err = trust.Peek(note); err != nil {
		return Summary{}, err
	}
	out := bufio.NewWriterSize(w, 64<<10)
	if o.Format == Mat {
		err = x.transcript(ctx, out)
	} else {
		err = x.table(ctx, out)
	}
	if err != nil {
		return Summary{}, err
	}
	return x.Summary, out.Flush()
}

// An export is the state of one call of Write.
type export struct {
	Options
	Summary
	source *tiles.Reader
	open   map[int64]*game // those that the filter takes
}

// stamp is the checkpoint's three lines as one.
func (x *export) stamp() string { return strings.Join(strings.Fields(x.Checkpoint.Text()), " ") }

// read audits the log, and visits each entry that the filter takes. The entries
// of the log itself have no game, and come only where there is no filter.
func (x *export) read(ctx context.Context, visit func(*events.Entry, *game) error) error {
	return x.audit(ctx, audit.Options{Entry: func(e *events.Entry, judged *verify.Game) error {
		if judged == nil {
			if x.Filter != (Filter{}) {
				return nil
			}
			return visit(e, nil)
		}
		if e.Kind == events.KindSeal && x.Filter.takes(e) {
			x.open[e.I] = &game{Game: judged, sealed: e.T}
		}
		g := x.open[judged.ID]
		if g == nil {
			return nil
		}
		if e.Kind == events.KindReveal {
			delete(x.open, g.ID)
		}
		return visit(e, g)
	}})
}

func (x *export) audit(ctx context.Context, o audit.Options) error {
	o.Trust = x.Trust
	o.Batch = func(done, total int64) error {
		if x.Progress != nil {
			x.Progress(done, total)
		}
		return nil
	}
	_, err := audit.New(x.source, o).RunTo(ctx, x.Checkpoint.Note)
	return err
}

func (x *export) table(ctx context.Context, w *bufio.Writer) error {
	if x.Table == "" {
		x.Table = Entries
	}
	raised, err := x.raisedGrades(ctx)
	if err != nil {
		return err
	}
	layout, stamp := layouts[x.Table], []byte(x.stamp())
	columns := append(slices.Clone(layout.columns), column{"checkpoint", text, func(*source) value { return bytesValue(stamp) }})
	enc := encoders[x.Format](w, columns, x.Checkpoint)
	var from source
	values := make([]value, len(columns))
	emit := func() error {
		if from.game != nil {
			from.grade = max(from.game.Grade, raised[from.game.ID])
		}
		for i, c := range columns {
			values[i] = c.of(&from)
		}
		x.Rows++
		return enc.write(values)
	}
	err = x.read(ctx, func(e *events.Entry, g *game) error {
		if from = (source{Entry: e, game: g}); !layout.takes(&from) {
			return nil
		}
		return emit()
	})
	if err != nil {
		return err
	}
	if x.Table == Games {
		for _, id := range slices.Sorted(maps.Keys(x.open)) {
			from = source{Entry: new(events.Entry), game: x.open[id]}
			if err := emit(); err != nil {
				return err
			}
		}
	}
	return enc.close()
}

// raisedGrades finds the games whose grade a witness entry raises after their
// reveal. By then their rows have gone out, so this takes a pass of its own.
func (x *export) raisedGrades(ctx context.Context) (map[int64]verify.Grade, error) {
	raised := map[int64]verify.Grade{}
	if x.Table != Games || !x.Trust.Policy.NeedsWitnesses() {
		return raised, nil
	}
	return raised, x.audit(ctx, audit.Options{Regrade: func(game int64, _, to verify.Grade) error {
		raised[game] = to
		return nil
	}})
}
