package witness

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
)

// A Config describes a witness.
type Config struct {
	Dir  string   // its data folder, which is made if need be
	Name string   // its key's name; "" keeps the folder's, or makes one up
	Logs []string // the verifier keys of the logs that it cosigns

	// With Beacons, it does not sign while its clock is behind Chain's newest round.
	Beacons Beacons
	Chain   events.Chain

	Now func() time.Time // nil is the system's clock
	Log *slog.Logger     // may be nil
}

// A Server is a witness. It is safe for concurrent use.
type Server struct {
	folder    *folder
	logs      map[string]*followed // by the hash of their origin
	clock     *clock
	log       *slog.Logger
	stop      context.CancelFunc
	following sync.WaitGroup
}

// Open takes a data folder for this process alone, until [Server.Close].
// With Beacons, it fails unless it gets one before ctx ends.
func Open(ctx context.Context, config Config) (*Server, error) {
	logs, err := parseLogs(config.Logs)
	if err != nil {
		return nil, err
	}
	s := &Server{logs: logs, log: orDiscard(config.Log), clock: &clock{now: config.Now, chain: config.Chain, beacons: config.Beacons}}
	if config.Now == nil {
		s.clock.now = time.Now
	}
	if config.Beacons != nil {
		if err := s.clock.compare(ctx); err != nil {
			return nil, err
		}
	}
	if s.folder, err = openFolder(config.Dir, config.Name); err != nil {
		return nil, err
	}
	for _, l := range logs {
		if err := l.load(s.folder); err != nil {
			return nil, errors.Join(err, s.folder.close())
		}
	}
	ctx, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	if config.Beacons != nil {
		s.following.Go(func() { s.clock.follow(ctx, s.log) })
	}
	return s, nil
}

// Key returns the witness's verifier key.
func (s *Server) Key() string { return s.folder.cosigner.Key() }

// Name returns the name of the witness's key.
func (s *Server) Name() string { return s.folder.name }

// PolicyLine returns the line, without its newline, that names this witness in a policy.
func (s *Server) PolicyLine(url string) string {
	return fmt.Sprintf("witness %s %s %s", s.Name(), s.Key(), url)
}

// Close gives up the data folder. Nothing is signed once it returns.
func (s *Server) Close() error {
	s.stop()
	s.following.Wait()
	for _, l := range s.logs {
		l.mu.Lock()
		l.closed = true
		l.mu.Unlock()
	}
	return s.folder.close()
}

// add returns the cosignature for a request. Any error is a [conflict], a
// [refusal], or trouble of the witness's own.
func (s *Server) add(r request) ([]byte, error) {
	l, c, err := s.authenticate(r.note)
	if err != nil {
		return nil, err
	}
	// The check and the write are one step, or two requests could each extend one tree.
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return nil, errClosed
	}
	if err := l.admits(c, r); err != nil {
		s.keepEvidence(l, c, r, err)
		return nil, err
	}
	if c.Size > l.held.Size {
		// After a failure the disk has the old tree or the new, and either covers all that was signed.
		if err := s.folder.store(c); err != nil {
			s.log.Error("cannot store a checkpoint, so it is not cosigned", "err", err)
			return nil, errors.New("this witness cannot write to its disk")
		}
	}
	l.held = c
	return s.cosign(c)
}

var errClosed = errors.New("this witness is stopping")

// cosign dates c after it is durable. The caller holds the lock of c's log.
func (s *Server) cosign(c trust.Checkpoint) ([]byte, error) {
	now, err := s.clock.read()
	if err != nil {
		return nil, err
	}
	return s.folder.cosigner.Cosign(c, now.Unix()), nil
}
