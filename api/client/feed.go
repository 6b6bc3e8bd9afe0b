package client

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/rollbook/rollbook/events"
)

// Follow yields every entry of the log from an index on, and then new ones as
// they come. It outlasts lost connections and restarts with no gap and no
// repeat, and checks that each entry follows the one before it. An error ends it.
func (c *Client) Follow(ctx context.Context, from int64) iter.Seq2[*events.Entry, error] {
	path := func(after int64) string { return fmt.Sprintf("/v1/entries?from=%d&limit=%d", after+1, batchCommands) }
	return c.follow(ctx, path, from-1, func(e, before *events.Entry) *events.Fault {
		if before == nil && e.I == from {
			return nil
		}
		return e.Follows(before)
	})
}

// FollowGame is [Client.Follow] for one game's entries past an index, which is 0
// for all of them. It ends after the reveal.
func (c *Client) FollowGame(ctx context.Context, game, after int64) iter.Seq2[*events.Entry, error] {
	path := func(after int64) string { return gamePath(game, after) }
	return c.follow(ctx, path, after, func(e, before *events.Entry) *events.Fault {
		if before != nil && e.Last != before.Hash {
			return events.Faultf(events.CodeLink, e.I, "game %d: it does not follow entry %d", game, before.I)
		}
		return nil
	})
}

// follow asks again and again for what comes after the newest entry that it has.
func (c *Client) follow(
	ctx context.Context, path func(after int64) string, after int64, check func(e, before *events.Entry) *events.Fault,
) iter.Seq2[*events.Entry, error] {
	return func(yield func(*events.Entry, error) bool) {
		var newest *events.Entry
		for p, after := (page{}), after; p.End == ""; {
			var err error
			if p, err = c.awaitPage(ctx, path(after)); err != nil && !errors.Is(err, ErrUnanswered) {
				yield(nil, err)
				return
			}
			for _, e := range p.Entries {
				if fault := check(e, newest); fault != nil {
					yield(nil, fault)
					return
				}
				if newest, after = e, e.I; !yield(e, nil) {
					return
				}
			}
		}
	}
}

func gamePath(game, after int64) string { return fmt.Sprintf("/v1/games/%d?after=%d", game, after) }

// A page is what a ledger answers for some entries of the log, or of a game.
type page struct {
	Entries []*events.Entry `json:"entries"`
	End     events.End      `json:"end"` // of a game that is revealed
}

func (c *Client) page(ctx context.Context, path string) (page, error) {
	var p page
	if err := c.read(ctx, path, &p); err != nil {
		return page{}, err
	}
	if slices.Contains(p.Entries, nil) {
		return page{}, fmt.Errorf("%s: an entry is null", path)
	}
	return p, nil
}

const (
	longestWait = 15 * time.Second
	// shortestWait spares a ledger that is stopping, which answers at once and with nothing.
	shortestWait = 50 * time.Millisecond
)

// awaitPage lets the ledger wait a while for an entry.
func (c *Client) awaitPage(ctx context.Context, path string) (page, error) {
	start := time.Now()
	p, err := c.page(ctx, fmt.Sprintf("%s&wait=%dms", path, min(c.timeout, longestWait).Milliseconds()))
	if len(p.Entries) == 0 && p.End == "" {
		time.Sleep(shortestWait - time.Since(start))
	}
	return p, err
}
