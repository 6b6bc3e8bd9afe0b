package client

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/rollbook/rollbook/events"
)

// Follow yields every entry of the log from an index on, and then new ones as
// they come. It outlasts lost connections and restarts with no gap and no
// repeat, and checks that each entry follows the one before it. An error ends it.
func (c *Client) Follow(ctx context.Context, from int64) iter.Seq2[*events.Entry, error] {
	return c.follow(ctx, func(newest *events.Entry) string {
		next := from
		if newest != nil {
			next = newest.I + 1
		}
		return fmt.Sprintf("/v1/entries?from=%d&limit=%d", next, batchCommands)
	}, func(e, before *events.Entry) (fault *events.Fault, last bool) {
		if before == nil && from > 0 && e.I == from {
			return nil, false
		}
		return e.Follows(before), false
	})
}

// FollowGame is [Client.Follow] for one game's entries past an index, which is 0
// for all of them. It ends after the reveal.
func (c *Client) FollowGame(ctx context.Context, game, after int64) iter.Seq2[*events.Entry, error] {
	// Asking for one entry more shows a reveal that the caller holds already.
	all := c.follow(ctx, func(newest *events.Entry) string {
		if newest == nil {
			return gamePath(game, max(after-1, 0))
		}
		return gamePath(game, newest.I)
	}, func(e, before *events.Entry) (fault *events.Fault, last bool) {
		if before != nil && e.Last != before.Hash {
			fault = events.Faultf(events.CodeLink, e.I, "game %d: it does not follow entry %d", game, before.I)
		}
		return fault, e.Kind == events.KindReveal
	})
	return func(yield func(*events.Entry, error) bool) {
		for e, err := range all {
			if (err != nil || e.I > after) && !yield(e, err) {
				return
			}
		}
	}
}

// follow asks again and again for what comes after the newest entry that it has.
func (c *Client) follow(
	ctx context.Context,
	path func(newest *events.Entry) string,
	check func(e, before *events.Entry) (fault *events.Fault, last bool),
) iter.Seq2[*events.Entry, error] {
	return func(yield func(*events.Entry, error) bool) {
		var newest *events.Entry
		for {
			entries, err := c.entries(ctx, path(newest)+c.waiting())
			if err != nil && !errors.Is(err, ErrUnanswered) {
				yield(nil, err)
				return
			}
			for _, e := range entries {
				fault, last := check(e, newest)
				if fault != nil {
					yield(nil, fault)
					return
				}
				if newest = e; !yield(e, nil) || last {
					return
				}
			}
		}
	}
}

func gamePath(game, after int64) string { return fmt.Sprintf("/v1/games/%d?after=%d", game, after) }

func (c *Client) entries(ctx context.Context, path string) ([]*events.Entry, error) {
	var page struct {
		Entries []events.Entry `json:"entries"`
	}
	if err := c.read(ctx, path, &page); err != nil {
		return nil, err
	}
	entries := make([]*events.Entry, len(page.Entries))
	for i := range entries {
		entries[i] = &page.Entries[i]
	}
	return entries, nil
}
