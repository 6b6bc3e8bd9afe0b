package projector

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/ledger/audit"
)

// A batch is written once it has so many entries, or has been gathered for so long.
var (
	batchEntries = int64(1 << 16)
	batchTime    = 2 * time.Second
)

// A projection is an audit that writes its entries to Postgres. One batch is
// written while the next is gathered. After an error it is of no more use: what
// it knows may be ahead of the database, and a new one starts from there.
type projection struct {
	*Config
	writer *pgx.Conn // holds the lock
	reader *pgx.Conn // answers for earlier seals meanwhile
	audit  *audit.Audit

	ctx     context.Context // of the current call, for the audit's hooks
	erasing bool            // the tables hold old rows, which go once entry 0 is found sound
	keyless bool            // see dropKeys
	newest  int64           // the time of the newest entry
	fresh   int64           // entries written since Postgres last sampled the tables

	gathering *batch
	began     time.Time
	writing   *batch
	written   chan error // the outcome of writing, if that is set
	onWritten func(cursor)
}

func (p *projection) newAudit() *audit.Audit {
	return audit.New(p.Source, audit.Options{
		Trust: p.Trust, Entry: p.entry, Regrade: p.regrade, Earlier: p.earlier, Batch: p.checked,
	})
}

// resume goes on from where the database stands, or from entry 0 if it is to be rebuilt.
func (p *projection) resume(ctx context.Context, rebuild bool) error {
	p.ctx, p.audit, p.written = ctx, p.newAudit(), make(chan error, 1)
	at, err := loadCursor(ctx, p.writer)
	if err != nil {
		return err
	}
	if at.size > 0 {
		if err := p.checkHistory(ctx, at); err != nil && (!rebuild || !errors.Is(err, audit.ErrBehind)) {
			return err
		}
	}
	if err := addKeys(ctx, p.writer); err != nil {
		return err
	}
	if at.size > 0 && !rebuild {
		open, err := openEntries(ctx, p.writer)
		if err == nil {
			err = p.audit.Resume(ctx, at.audit, open)
		}
		if rebuild = audit.Stale(err); rebuild {
			p.Log.Warn("filling the database again from the start", "why", err)
			p.audit = p.newAudit()
		} else if err != nil {
			return err
		} else {
			p.onWritten(at)
		}
	}
	p.erasing, p.gathering = rebuild, newBatch(p.audit.Size())
	return nil
}

// checkHistory checks that the source goes on from the tree that the rows came from.
func (p *projection) checkHistory(ctx context.Context, at cursor) error {
	log, err := trust.NewLog(at.key)
	if err != nil {
		return err
	}
	held, err := log.Open(at.checkpoint)
	if err != nil {
		return refusef("the database's checkpoint is damaged; %s", howToClear)
	}
	note, err := p.Source.Checkpoint(ctx)
	if err == nil {
		_, err = trust.Peek(note)
	}
	if err != nil {
		return err
	}
	seen, err := log.Open(note)
	if err != nil {
		return refusef("the database holds the log %s, and %v is not signed by that key; %s", at.key, p.Source, howToClear)
	}
	if seen.Size < held.Size {
		return fmt.Errorf("%w: %v has %d entries, and the database was filled from %d; give a newer copy, or use --rebuild",
			audit.ErrBehind, p.Source, seen.Size, held.Size)
	}
	root, err := tlog.TreeHash(held.Size, p.Source.Hashes(ctx, seen.Tree()))
	if err == nil && root != held.Tree().Hash {
		return &audit.Fork{Held: held, Seen: seen}
	}
	return err
}

// catchUp returns once the database has every entry of a checkpoint, or every
// one before a fault of the log.
func (p *projection) catchUp(ctx context.Context, note []byte) (audit.Report, error) {
	p.ctx, p.began = ctx, time.Now()
	report, err := p.audit.RunTo(ctx, note)
	var failed error
	if err == nil || events.AsFault(err) != nil || errors.Is(err, verify.ErrUpgraded) {
		failed = p.flush()
	}
	if failed = errors.Join(failed, p.await()); failed == nil && p.keyless && ctx.Err() == nil {
		p.keyless, failed = false, addKeys(ctx, p.writer)
	}
	if failed != nil {
		return report, failed
	}
	if err == nil && p.fresh >= max(batchEntries, p.audit.Size()/10) {
		// The next searches would else be planned for the tables as they were.
		_, err = p.writer.Exec(ctx, `ANALYZE rollbook_store.games (game, server, match, player0, player1, verdict),
			rollbook_store.tallies (game, deadline)`)
		p.fresh = 0
	}
	return report, err
}

func (p *projection) entry(e *events.Entry, g *verify.Game) error {
	p.newest = e.T
	switch {
	case g != nil && g.Replaying:
		open, _ := observe(e, g)
		open.stored = g.Verdict
	case g != nil:
		p.gathering.add(e, g)
	case e.Kind == events.KindWitness:
		return p.gathering.tables.addCheckpoint(e)
	case e.Kind == events.KindGenesis:
		return p.begin()
	}
	return nil
}

// begin readies the tables for a fill from entry 0, which has been found sound.
func (p *projection) begin() error {
	if p.erasing {
		p.erasing = false
		if err := erase(p.ctx, p.writer); err != nil {
			return err
		}
	}
	if p.keyless = p.audit.Checkpoint().Size > batchEntries; p.keyless {
		return dropKeys(p.ctx, p.writer)
	}
	return nil
}

func (p *projection) regrade(game int64, _, to verify.Grade) error {
	p.gathering.regraded[game] = to.String()
	return nil
}

func (p *projection) earlier(seals []*events.Entry) ([]verify.Clash, error) {
	if p.audit.Size() == 0 {
		return make([]verify.Clash, len(seals)), nil
	}
	unwritten := []sealSet{p.gathering.seals}
	if p.writing != nil {
		unwritten = append(unwritten, p.writing.seals)
	}
	return earlierSeals(p.ctx, p.reader, seals, unwritten...)
}

func (p *projection) checked(done, total int64) error {
	p.Progress(done, total)
	if done-p.gathering.from < batchEntries && time.Since(p.began) < batchTime {
		return nil
	}
	return p.flush()
}

// flush starts to write what has been gathered, once the batch before it is written.
func (p *projection) flush() error {
	b := p.gathering
	if p.audit.Size() == b.from {
		return nil
	}
	at := cursorOf(p.audit.Genesis().Genesis)
	at.size, at.time = p.audit.Size(), time.UnixMilli(p.newest)
	at.checkpoint, at.audit = p.audit.Checkpoint().Note, p.audit.Snapshot()
	b.close(at)
	if err := p.await(); err != nil {
		return err
	}
	p.writing, p.gathering, p.began = b, b.next(), time.Now()
	p.fresh += at.size - b.from
	go func(ctx context.Context) {
		err := b.write(ctx, p.writer)
		if err == nil {
			p.onWritten(at)
		}
		p.written <- err
	}(p.ctx)
	return nil
}

func (p *projection) await() error {
	if p.writing == nil {
		return nil
	}
	p.writing = nil
	return <-p.written
}
