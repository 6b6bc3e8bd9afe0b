package ledger

import (
	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/game"
)

// mostBookmarks is enough for the games that move during a second or two of a large site.
const mostBookmarks = 1 << 14

// A bookmark is a game as its newest block found it. A repeat is nearly always
// of a step since then, and is recognised without reading the whole game.
type bookmark struct {
	game.Game
	anchor *events.Entry
}

// bookmarks are kept for the games that moved last, each new one in place of the oldest.
type bookmarks struct {
	ring []*bookmark
	next int
}

// around marks g as it was before apply, if that takes its first entry of a block.
func (b *bookmarks) around(g *openGame, apply func()) {
	before := bookmark{g.Bookmark(), g.anchor}
	if apply(); g.Last().T == before.Last().T { // the entries of a block share their time
		return
	}
	if !g.marked() {
		if len(b.ring) < mostBookmarks {
			b.ring = append(b.ring, new(bookmark))
		}
		g.mark, b.next = b.ring[b.next], (b.next+1)%mostBookmarks
	}
	*g.mark = before
}

func (g *openGame) marked() bool { return g.mark != nil && g.mark.ID() == g.ID() }

// rewound returns a copy of g at its bookmark, or nil if it has none.
func (g *openGame) rewound() *openGame {
	if !g.marked() {
		return nil
	}
	return &openGame{Game: new(g.mark.Game), anchor: g.mark.anchor}
}
