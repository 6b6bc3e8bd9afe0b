package client

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/dice"
	"github.com/rollbook/rollbook/events/game"
)

// A Game is the game server's hold on one game. It keeps the game's entries, so
// it knows what comes next and what a device lacks.
//
// It is safe for concurrent use. Calls to the ledger take turns, and the methods
// that only read never wait for them.
type Game struct {
	client *Client
	id     int64
	seal   *events.Seal

	calling chan struct{} // holds a token during a call, and guards the two below
	unsure  bool          // a command went unanswered, so the log may have more
	cup     *dice.Cup     // a sealed game's, in server custody

	mu      sync.Mutex // taken to change the history, and to read it outside a call
	history history
	grown   chan struct{} // closed at the next entry; nil while nobody waits
}

// ID returns the index of the game's seal, which names the game in the log.
func (g *Game) ID() int64 { return g.id }

// State returns the game as of its newest entry.
func (g *Game) State() State {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.history.state()
}

// Entries returns the game's entries past an index, which is 0 for all of them.
// They are what a device is sent, and the index is its [Table.After].
func (g *Game) Entries(after int64) []*events.Entry {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.history.after(after)
}

// Await is [Game.Entries], but waits for one while there is none and the game is not over.
func (g *Game) Await(ctx context.Context, after int64) ([]*events.Entry, error) {
	for {
		g.mu.Lock()
		entries, over := g.history.after(after), g.history.game.Next() == ""
		if g.grown == nil {
			g.grown = make(chan struct{})
		}
		grown := g.grown
		g.mu.Unlock()
		if len(entries) > 0 || over {
			return entries, nil
		}
		select {
		case <-grown:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// Sync fetches the entries that this Game has not made itself: those of another
// process, or the ledger's own when it closes a silent game.
func (g *Game) Sync(ctx context.Context) error {
	if err := g.begin(ctx); err != nil {
		return err
	}
	defer g.end()
	return g.fetch(ctx, g.client.page)
}

func (g *Game) begin(ctx context.Context) error {
	select {
	case g.calling <- struct{}{}:
		return nil
	default: // much cheaper than the select below, on a context that many games share
	}
	select {
	case g.calling <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (g *Game) end() { <-g.calling }

// log has a command logged, and returns once the history has its entry.
func (g *Game) log(ctx context.Context, command *events.Command) (*events.Entry, error) {
	command.Game = g.id
	answer, err := g.client.send(ctx, command)
	if err != nil {
		g.catchUp(ctx, err)
		return nil, err
	}
	var whole bool
	if answer.Anchor != nil {
		whole, err = g.absorb(answer.Anchor, answer.Entry)
	} else {
		whole, err = g.absorb(answer.Entry)
	}
	if err == nil && !whole {
		err = g.fetchUntil(ctx, func() bool { return g.history.newest() >= answer.Entry.I })
	}
	if err == nil && !g.history.holds(answer.Entry) {
		err = fmt.Errorf("game %d: the ledger answered with entry %d, which is not in the game", g.id, answer.Entry.I)
	}
	if err != nil {
		return nil, err
	}
	return answer.Entry, nil
}

// catchUp syncs after a refusal that may mean that the log knows more, so
// that the caller decides again from the true state.
func (g *Game) catchUp(ctx context.Context, err error) {
	refusal, refused := errors.AsType[*events.Refusal](err)
	switch {
	case !refused:
		g.unsure = true
	case refusal.Code == events.CodeOrder, refusal.Code == events.CodeConflict,
		refusal.Code == events.CodeOrphan, refusal.Code == events.CodeCommitment:
		g.unsure = g.fetch(ctx, g.client.page) != nil
	}
}

// fetchUntil waits at the ledger for more entries until done, or until the game is over.
func (g *Game) fetchUntil(ctx context.Context, done func() bool) error {
	for start := time.Now(); !done() && g.history.game.Next() != ""; {
		if time.Since(start) > g.client.patience {
			return fmt.Errorf("%w for %v: game %d waits for %s", ErrUnanswered, g.client.patience, g.id, g.history.game.Awaits())
		}
		err := g.client.retry(ctx, func() error {
			err := g.fetch(ctx, g.client.awaitPage)
			if r, ok := errors.AsType[*events.Refusal](err); ok && r.Code == events.CodeUnknownGame {
				return lost(err) // the process that was asked is behind the writer
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (g *Game) fetch(ctx context.Context, read func(context.Context, string) (page, error)) error {
	p, err := read(ctx, gamePath(g.id, g.history.newest()))
	if err != nil {
		return err
	}
	whole, err := g.absorb(p.Entries...)
	if err == nil && !whole {
		return fmt.Errorf("game %d: the ledger's entries do not go on from entry %d; was its log restored from an older copy?", g.id, g.history.newest())
	}
	return err
}

// absorb adds the entries that are new. It reports false if it stopped at a gap.
func (g *Game) absorb(entries ...*events.Entry) (whole bool, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	h := &g.history
	for _, e := range entries {
		if e.I <= h.newest() {
			continue
		}
		if e.Last != h.game.Last().Hash {
			return false, nil
		}
		if fault := h.game.Apply(e, game.Trusting{}); fault != nil {
			return false, fault
		}
		h.entries = append(h.entries, e)
		if g.grown != nil {
			close(g.grown)
			g.grown = nil
		}
	}
	return true, nil
}
