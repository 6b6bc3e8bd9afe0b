package game

// Evidence is what a draw that gave a roll offers towards a grade, as in
// section 7 of docs/protocol.md.
type Evidence struct {
	Round  int64 // of its anchor, or 0 if it has none
	Named  int64 // the index of the contribution that named the round
	Signed bool  // every contribution is signed
}

// evidence keeps one of each different piece, so a live game has at most two.
type evidence struct {
	pieces           []Evidence
	signed, unsigned bool // whether pieces has such a draw with no anchor
}

func (ev *evidence) add(piece Evidence) {
	if piece.Round == 0 {
		seen := &ev.unsigned
		if piece.Signed {
			seen = &ev.signed
		}
		if *seen {
			return
		}
		*seen = true
	}
	ev.pieces = append(ev.pieces, piece)
}

// Evidence returns that of the draws that gave the game's rolls, without
// repeats. A game's grade is the lowest among them. The caller must not change it.
func (g *Game) Evidence() []Evidence { return g.evidence.pieces }
