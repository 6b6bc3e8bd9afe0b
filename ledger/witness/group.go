package witness

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/rollbook/rollbook/events/trust"
)

const (
	// clockSlack is how far two clocks may differ before one counts as wrong.
	clockSlack = 250 * time.Millisecond
	// timelyWait is how long a quorum that rests on a postdated cosignature
	// waits for a better one.
	timelyWait = 250 * time.Millisecond
	// mostTries ends the talk with a witness that names another size each time.
	mostTries = 4
)

// A Group is the witnesses of one log's policy. It is safe for concurrent use.
type Group struct {
	// Now is the clock that witnesses' dates are held against. It starts as the
	// system's, and may be replaced before the first call.
	Now func() time.Time

	policy  *trust.Policy
	remotes []*remote
	log     *slog.Logger
	metrics groupMetrics
}

// NewGroup sends nothing yet. Any argument may be nil.
func NewGroup(policy *trust.Policy, log *slog.Logger, metrics prometheus.Registerer) *Group {
	g := &Group{Now: time.Now, policy: policy, log: orDiscard(log), metrics: newGroupMetrics(metrics, policy.Witnesses())}
	for _, w := range policy.Witnesses() {
		g.remotes = append(g.remotes, newRemote(w))
	}
	return g
}

func orDiscard(log *slog.Logger) *slog.Logger {
	if log == nil {
		return slog.New(slog.DiscardHandler)
	}
	return log
}

// Cosign asks every witness to cosign c, and returns c with the cosignatures that
// verified, as soon as they meet the quorum, the quorum is out of reach, or ctx
// ends. It reads hashes, those of c's tree, only in the caller's goroutine.
//
// A witness has at most one request open. That may outlive the call, so that a
// slow witness keeps up, and a second call for the same checkpoint has its answer.
func (g *Group) Cosign(ctx context.Context, c trust.Checkpoint, hashes tlog.HashReader) (trust.Checkpoint, bool) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	r := &round{
		Group: g, checkpoint: c, hashes: hashes,
		replies: make(chan reply, len(g.remotes)), tries: map[*remote]int{}, final: map[string]reply{},
	}
	r.gather(ctx)
	room := trust.MaxSignatures - len(slices.Collect(c.Signatures()))
	for _, w := range g.remotes {
		switch line := r.final[w.Name].cosignature.Line; {
		case line == nil:
		case room > 0:
			c, room = c.With(line), room-1
		default:
			delete(r.final, w.Name) // with one more line, nobody could read the note
		}
	}
	quorum := g.policy.Suffice(r.signed)
	g.metrics.quorum(quorum)
	return c, quorum
}

// A round is one call of [Group.Cosign]. It waits for at most one reply from
// each witness at a time, so no reply ever blocks.
type round struct {
	*Group
	checkpoint trust.Checkpoint
	hashes     tlog.HashReader
	replies    chan reply
	tries      map[*remote]int
	final      map[string]reply // by witness, once it is asked no more
}

func (r *round) timely(w trust.Witness) bool { return r.final[w.Name].outcome == cosigned }

func (r *round) signed(w trust.Witness) bool {
	return r.timely(w) || r.final[w.Name].outcome == postdated
}

func (r *round) possible(w trust.Witness) bool {
	_, done := r.final[w.Name]
	return !done || r.signed(w)
}

func (r *round) gather(ctx context.Context) {
	for _, w := range r.remotes {
		if _, ok := w.Verify(r.checkpoint, r.checkpoint.Note); ok {
			r.final[w.Name] = reply{outcome: cosigned} // with no line, which the note has already
		} else {
			r.ask(ctx, w)
		}
	}
	// A cosignature with a late date meets the quorum but proves no precedence.
	// So one witness could cost every game its grade, just by answering first.
	var settle <-chan time.Time
	for len(r.final) < len(r.remotes) && !r.policy.Suffice(r.timely) && r.policy.Suffice(r.possible) {
		if settle == nil && r.policy.Suffice(r.signed) {
			settle = time.After(timelyWait)
		}
		select {
		case got := <-r.replies:
			if again := got.outcome == busy || got.outcome == behind; again && r.tries[got.from] < mostTries {
				r.ask(ctx, got.from)
			} else {
				r.final[got.from.Name] = got
			}
		case <-settle:
			return
		case <-ctx.Done():
			return
		}
	}
}

// ask settles a witness's part at once, or has one reply come for it later.
func (r *round) ask(ctx context.Context, w *remote) {
	w.mu.Lock()
	defer w.mu.Unlock()
	c := r.checkpoint
	if w.last.cosignature.Line != nil && w.lastFor == c.Text() {
		r.final[w.Name] = w.last
		return
	}
	if open := w.open; open != nil {
		r.metrics.count(w, busy)
		go func() {
			select {
			case <-open:
				r.replies <- reply{from: w, outcome: busy}
			case <-ctx.Done():
			}
		}()
		return
	}
	body, err := r.request(w.size)
	if err != nil {
		r.log.ErrorContext(ctx, "cannot prove a checkpoint to a witness", "witness", w.Name, "size", c.Size, "err", err)
		r.final[w.Name] = reply{}
		return
	}
	r.tries[w]++
	w.open = make(chan struct{})
	go func() {
		start := time.Now()
		got := w.add(context.WithoutCancel(ctx), c, body)
		got.date(r.Now())
		r.metrics.observe(got, time.Since(start))
		r.remember(c, got)
		r.replies <- got
	}()
}

func (r *round) request(held int64) (body request, err error) {
	body.note = r.checkpoint.Note
	// A claim to a larger tree may be a lie. From size 0, the witness says it anew.
	if held > 0 && held <= r.checkpoint.Size {
		body.old = held
		body.proof, err = tlog.ProveTree(r.checkpoint.Size, held, r.hashes)
	}
	return body, err
}

// remember ends a witness's open request. It logs changes only, since a ledger
// asks many times a second.
func (g *Group) remember(c trust.Checkpoint, got reply) {
	w := got.from
	w.mu.Lock()
	defer w.mu.Unlock()
	close(w.open)
	w.open, w.last, w.lastFor = nil, got, c.Text()
	if got.cosignature.Line != nil || got.outcome == behind {
		w.size = got.size
	}
	switch got.outcome {
	case behind, w.trouble:
	case cosigned:
		if w.trouble != "" {
			g.log.Info("a witness cosigns again", "witness", w.Name)
		}
		w.trouble = ""
	default:
		g.log.Warn("a witness is in trouble", "witness", w.Name, "trouble", got.outcome, "err", got.err)
		w.trouble = got.outcome
	}
}
