package ledger

import (
	"context"
	"errors"
	"time"

	"github.com/rollbook/rollbook/events"
)

// A batch is one call of Submit on the writer. The sequencer never waits, so
// where a command needs an anchor or its game's history, it holds that game's
// commands back. The caller's goroutine settles the matter and queues them again.
type batch struct {
	*sequencer
	server   Server
	commands []events.Command
	// A command that has its answer before its turn, as an invalid one or a
	// known repeat does, keeps it unless it is skipped.
	answers []events.Answer

	players map[int][2]string // of each seal
	checks  map[int]*checked  // of each signed contribution
	lapsed  map[int64]lapsedGame

	due      []int
	holds    []*hold
	held     map[int64]*hold // by game
	deadline time.Time       // of the wait for anchors
}

// A hold is a refused command, and its game's later ones in the batch.
type hold struct {
	commands []int
	until    condition
	game     int64
	after    int64     // the game's newest entry
	epoch    int       // see lateReveals
	recent   *openGame // the game a few entries ago, if it is open
}

// A condition says what may yet turn a refusal into an entry.
type condition uint8

const (
	never      condition = iota
	anchorOut            // the draw's anchor is logged
	historyHas           // the game has this step already, or has lapsed and takes it
)

var errNotWritten = errors.New("the ledger could not confirm the write")

func (b *batch) run(ctx context.Context) {
	b.prepare()
	for len(b.due) > 0 {
		if !b.queue.do(b.server.Name, len(b.due), b.step) {
			refusal := refuseUnavailable(errNotWritten)
			for _, i := range b.due {
				b.answers[i] = events.Answer{Error: refusal}
			}
			return
		}
		holds := b.holds
		b.due, b.holds, b.held = nil, nil, nil
		for _, h := range holds {
			if b.settle(ctx, h) {
				b.due = append(b.due, h.commands...)
				continue
			}
			for _, i := range h.commands[1:] {
				b.answers[i] = events.Answer{Error: refuseSkipped(h.game)}
			}
		}
	}
}

// prepare does in the caller's goroutine all the work that needs no order.
func (b *batch) prepare() {
	b.due = make([]int, len(b.commands))
	for i := range b.commands {
		b.due[i] = i
		c := &b.commands[i]
		switch b.answers[i].Error = c.Check(); {
		case b.answers[i].Error != nil:
		case c.Kind == events.KindSeal:
			put(&b.players, i, b.publicPlayers(b.server, c))
		case c.Sig != nil:
			put(&b.checks, i, b.claim(c))
		}
	}
	for _, check := range b.checks {
		if check != nil {
			check.holds = check.claim.Verify()
		}
	}
}

func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}

// claim returns what the signature of a contribution must prove, as its game now stands.
func (s *sequencer) claim(c *events.Command) *checked {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if g := s.games.all[c.Game]; g != nil {
		if claim, ok := g.Claim(*c.Seat, c.Value, c.Sig); ok {
			return &checked{claim: claim}
		}
	}
	return nil
}

// step runs in the sequencer.
func (b *batch) step(k int) {
	i := b.due[k]
	c, answer := &b.commands[i], &b.answers[i]
	if h := b.held[c.Game]; h != nil {
		h.commands = append(h.commands, i)
		return
	}
	h := hold{game: c.Game, epoch: b.late.epoch}
	switch {
	case answer.Entry != nil || answer.Error != nil:
	case c.Kind == events.KindSeal:
		if *answer, h.game = b.seal(b.server.Name, c, b.players[i]); h.game != 0 {
			h.until = historyHas
		}
	default:
		*answer = b.play(c, b.checks[i], &h)
	}
	if answer.Error != nil {
		held := h
		held.commands = []int{i}
		b.holds = append(b.holds, &held)
		if c.Game != 0 {
			put(&b.held, c.Game, &held)
		}
	}
}

// play takes a step of a game. With a refusal, it says in h what may lift it.
func (b *batch) play(c *events.Command, checks *checked, h *hold) events.Answer {
	g, open := b.games.all[c.Game]
	if !open && c.Kind == events.KindReveal {
		g = b.late.stillLapsed(b.lapsed[c.Game])
	}
	switch {
	case g == nil:
		h.until = historyHas
		return events.Answer{Error: events.Refusef(events.CodeUnknownGame, "there is no game %d; a game's id is the i of its seal", c.Game)}
	case g.Seal().Server != b.server.Name:
		return events.Answer{Error: refuseForbidden(c.Game)}
	case b.frozen(g) && c.Kind != events.KindReveal:
		h.until = historyHas
		return events.Answer{Error: events.Refusef(events.CodeOrder, "game %d: it was open when the ledger was restored from a copy, and takes only a reveal", c.Game)}
	}
	e, refusal := g.Complete(c, &b.fill)
	if refusal == nil {
		answer := g.answer(e)
		if refusal = b.advance(g, e, checks); refusal == nil {
			if !open {
				b.late.add(c.Game)
			}
			return answer
		}
	}
	switch {
	case refusal.Code == events.CodeAnchorPending:
		h.until, h.after = anchorOut, g.Last().I
	case (refusal.Code == events.CodeOrder || refusal.Code == events.CodeRules) && mayHaveTaken(g, c):
		h.until, h.recent = historyHas, g.rewound()
	}
	return events.Answer{Error: refusal}
}

func refuseForbidden(game int64) *events.Refusal {
	return events.Refusef(events.CodeForbidden, "game %d is another game server's; expected one that this server sealed", game)
}

// settle reports whether a hold's commands are to be queued again.
func (b *batch) settle(ctx context.Context, h *hold) bool {
	switch h.until {
	case anchorOut:
		return b.awaitAnchor(ctx, h)
	case historyHas:
		return b.consultHistory(ctx, h)
	default:
		return false
	}
}

// awaitAnchor waits outside the queue's budget, so that games which wait for
// drand do not crowd out those which need not.
func (b *batch) awaitAnchor(ctx context.Context, h *hold) bool {
	name, size := b.server.Name, len(b.commands)
	if !b.parked.take(name, size) {
		return false
	}
	b.queued.add(name, -size)
	defer b.queued.add(name, size)
	defer b.parked.add(name, -size)

	if b.deadline.IsZero() {
		b.deadline = time.Now().Add(AnchorWait)
	}
	ctx, cancel := context.WithDeadline(ctx, b.deadline)
	defer cancel()
	if b.archive.WaitGame(ctx, h.game, h.after) != nil {
		return false
	}
	b.answers[h.commands[0]] = events.Answer{}
	return true
}
