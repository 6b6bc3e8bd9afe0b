package mirror

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/mod/sumdb/tlog"
	"golang.org/x/sync/errgroup"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/ledger/archive"
	"github.com/rollbook/rollbook/ledger/audit"
	"github.com/rollbook/rollbook/ledger/tiles"
)

// refillReaders is how many requests a repair has in flight.
const refillReaders = 8

// fetch audits up to a checkpoint, and makes durable the tiles of all that passed.
// The folder gets no file as it was fetched: each is made from checked entries.
func (m *Mirror) fetch(ctx context.Context, c trust.Checkpoint) (audit.Report, error) {
	report, err := m.audit.RunTo(ctx, c.Note)
	if flushErr := cmp.Or(m.intake.handOver(m.archive), m.intake.wait()); err == nil {
		err = flushErr
	}
	return report, err
}

// take is the audit's hook for each entry.
func (m *Mirror) take(e *events.Entry, _ *verify.Game) error {
	if m.audit != nil { // or else the audit is going over the folder's own entries
		m.intake.checked = append(m.intake.checked, *e)
	}
	return nil
}

func (m *Mirror) report(finding audit.Finding) error {
	if m.audit != nil && m.config.Finding != nil {
		m.config.Finding(finding)
	}
	return nil
}

func (m *Mirror) endBatch(done, total int64) error {
	if m.config.Progress != nil {
		m.config.Progress(done, total)
	}
	return m.intake.handOver(m.archive)
}

// An intake writes one batch of checked entries while the audit checks the next.
type intake struct {
	checked []events.Entry
	flushed chan error // nil unless a flush is under way
}

func (in *intake) handOver(to *archive.Archive) error {
	batch := make([]*events.Entry, len(in.checked))
	for i := range batch {
		batch[i] = &in.checked[i]
	}
	to.Append(batch)
	in.checked = make([]events.Entry, 0, len(batch))
	if err := in.wait(); err != nil || to.Backlog() == 0 {
		return err
	}
	flushed, size := make(chan error, 1), to.Size()
	in.flushed = flushed
	go func() {
		_, err := to.Flush(context.Background(), size) // short, and worth keeping for the next run
		flushed <- err
	}()
	return nil
}

func (in *intake) wait() (err error) {
	if in.flushed != nil {
		err, in.flushed = <-in.flushed, nil
	}
	return err
}

// A target is the tree that the mirror is on its way to, read from two places.
type target struct {
	atSource *tiles.Tree
	leftOver *tiles.Tree // in the folder, by a run that was killed on the same way
}

// plentiful reports whether t is of the two kinds that make up nearly all of a log.
func plentiful(t tlog.Tile) bool { return t.L <= 0 && t.W == tiles.Width }

func (m *Mirror) aimAt(c trust.Checkpoint) target {
	atSource := m.config.Source.Tree(c.Tree())
	folder := m.folder.Preferring(tiles.Nearby{Tile: func(ctx context.Context, t tlog.Tile) []byte {
		if plentiful(t) {
			return nil
		}
		data, _ := atSource.Tile(ctx, t)
		return data
	}})
	return target{atSource, folder.Tree(c.Tree())}
}

// nearby returns a checked tile that need not be fetched again, or nil. The audit
// then goes to the source itself, and says what is wrong if that fails.
func (m *Mirror) nearby(ctx context.Context, t tlog.Tile) []byte {
	from := m.archive.Tree()
	switch held := tiles.At(t.L, t.N, from.Head().N).W; {
	case t.W <= held, m.target.atSource == nil:
	case held == 0 && plentiful(t):
		from = m.target.leftOver
	case t.L != tiles.BundleLevel:
		from = m.target.atSource
	default:
		return nil
	}
	data, _ := from.Tile(ctx, t)
	return data
}

// refill fetches entries again, to repair the folder.
func (m *Mirror) refill(ctx context.Context, from, to int64) ([][]byte, error) {
	// The source's partial bundle is of its own size, which may not be the copy's.
	note, err := m.config.Source.Checkpoint(ctx)
	if err != nil {
		return nil, err
	}
	c, err := trust.Peek(note)
	if err != nil {
		return nil, err
	}
	first := from / tiles.Width
	bundles := make([][][]byte, (to-1)/tiles.Width-first+1)
	g, ctx := errgroup.WithContext(ctx)
	g.SetLimit(refillReaders)
	for i := range bundles {
		g.Go(func() (err error) {
			bundles[i], err = m.config.Source.Bundle(ctx, first+int64(i), max(c.Size, to))
			return err
		})
	}
	if err := g.Wait(); err != nil {
		return nil, err
	}
	return slices.Concat(bundles...)[from%tiles.Width:][:to-from], nil
}
