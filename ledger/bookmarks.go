package ledger

import (
	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/game"
)

const (
	// mostBookmarks is enough for the games that move during a second or two of a large site.
	mostBookmarks = 1 << 14
	// markEvery is the span of milliseconds in which a game gets one bookmark, however fast it is played.
	markEvery = 100
)

// A bookmark is a game as it was a moment before its newest entry. A repeat is nearly
// always of a step since then, and is recognised without reading the whole game.
type bookmark struct {
	game.Game
	anchor *events.Entry
}

// bookmarks are kept for the games that moved last, each new one in place of the oldest.
type bookmarks struct {
	ring []*bookmark
	next int
}

// apply is [openGame.apply], and marks g as it was before e if that is its first in a span.
func (b *bookmarks) apply(g *openGame, e *events.Entry, checks game.Checks) *events.Fault {
	if e.T/markEvery == g.Last().T/markEvery {
		return g.apply(e, checks)
	}
	before := bookmark{g.Bookmark(), g.anchor}
	if fault := g.apply(e, checks); fault != nil {
		return fault
	}
	if !g.marked() {
		if len(b.ring) < mostBookmarks {
			b.ring = append(b.ring, new(bookmark))
		}
		g.mark, b.next = b.ring[b.next], (b.next+1)%mostBookmarks
	}
	*g.mark = before
	return nil
}

func (g *openGame) marked() bool { return g.mark != nil && g.mark.ID() == g.ID() }

// rewound returns a copy of g at its bookmark, or nil if it has none.
func (g *openGame) rewound() *openGame {
	if !g.marked() {
		return nil
	}
	return &openGame{Game: new(g.mark.Game), anchor: g.mark.anchor}
}
