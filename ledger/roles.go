package ledger

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/ledger/internal/stream"
)

// retryPause comes between two tries at something that failed.
const retryPause = 250 * time.Millisecond

// A role says where this process takes commands.
type role struct {
	sequencer *sequencer // its own, if it is the writer

	writer string          // else the process that is
	term   context.Context // which ends when that changes

	absent error // else why there is no writer
	failed bool  // absent is a failure, not a change under way
}

var errChanging = errors.New("the ledger is changing its writer")

// takePart writes while this process holds the lease, and follows while another does.
func (l *Ledger) takePart(ctx context.Context) {
	defer l.campaign(ctx)() // the lease is kept until the last term is over, its last checkpoint included
	failure := l.trouble("keeping the log")
	for ctx.Err() == nil {
		err := l.term(ctx, func() {
			l.started.Store(true)
			failure.note(ctx, nil)
		})
		if err == nil {
			l.role.set(role{absent: errChanging})
			continue
		}
		l.metrics.failedTerms.Inc()
		l.role.set(role{absent: err, failed: true})
		if !l.started.Load() && isFinal(err) {
			return // Open reports it
		}
		failure.note(ctx, l.advise(err))
		pause := retryPause
		if isFinal(err) {
			pause *= 20
		}
		await(ctx, time.After(pause))
	}
}

// campaign seeks and keeps the lease, and tells l.holder who has it, until resign is called.
func (l *Ledger) campaign(ctx context.Context) (resign func()) {
	ctx = context.WithoutCancel(ctx)
	candidate := l.shared.Lease.Candidate(l.name)
	running, stop := context.WithCancel(ctx)
	var runs sync.WaitGroup
	runs.Go(func() { candidate.Run(running, l.holder.set) })
	return func() {
		stop()
		runs.Wait()
		ctx, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		candidate.Resign(ctx)
	}
}

// term plays one role until the lease changes hands, or something fails.
func (l *Ledger) term(ctx context.Context, begun func()) error {
	holder, replaced := l.holder.watch()
	ctx, end := context.WithCancel(ctx)
	defer end()
	go func() {
		await(ctx, replaced)
		end()
	}()

	var err error
	switch holder {
	case "":
		<-ctx.Done()
	case l.name:
		err = l.write(ctx, begun)
	default:
		err = l.follow(ctx, holder, begun)
	}
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// write is one term as the writer.
func (l *Ledger) write(ctx context.Context, begun func()) error {
	s, err := l.takeOver(ctx)
	if err != nil {
		return err
	}
	uptime, err := s.loadUptime(ctx)
	if err != nil {
		return err
	}

	ctx, end := context.WithCancelCause(ctx)
	var jobs sync.WaitGroup
	jobs.Go(func() { end(s.run(ctx)) })
	if err := s.begin(ctx); err != nil {
		end(err)
	} else {
		jobs.Go(func() { s.signCheckpoints(ctx) })
		jobs.Go(func() { s.cosignCheckpoints(ctx) })
		jobs.Go(func() { s.anchorGames(ctx) })
		jobs.Go(func() { s.closeSilentGames(ctx, uptime) })
		jobs.Go(func() { end(s.takeForwarded(ctx)) })
		l.role.set(role{sequencer: s})
		l.log.Info("writing the log", "size", l.archive.Size())
		begun()
	}
	<-ctx.Done()
	l.role.set(role{absent: errChanging})
	jobs.Wait()

	// Whatever ended the term, each entry that was acknowledged in it belongs in the tiles.
	if err := l.checkpointNow(context.WithoutCancel(ctx)); err != nil {
		l.log.Warn("the term's last checkpoint failed; the next one covers its entries", "error", err)
	}
	return context.Cause(ctx)
}

// takeOver shuts every earlier writer out, makes sure that the stream holds all
// that the log has promised, and loads the open games.
func (l *Ledger) takeOver(ctx context.Context) (*sequencer, error) {
	last, err := l.catchUp(ctx)
	if err != nil {
		return nil, err
	}
	writer, err := l.stream.Fence(ctx, l.name, last, stream.HeadOf(l.archive.Newest()))
	if err != nil {
		return nil, err
	}
	if err := l.checkPromises(ctx); err != nil {
		return nil, err
	}
	return l.newSequencer(ctx, writer)
}

// begin does what must come before a term's first command.
func (s *sequencer) begin(ctx context.Context) error {
	if s.archive.Size() == 0 {
		genesis := s.config.Dir.Genesis
		if err := s.addOwn(&events.Entry{Kind: events.KindGenesis, Genesis: &genesis}); err != nil {
			return err
		}
	}
	s.revealFrozenGames()
	return s.checkpointNow(ctx)
}
