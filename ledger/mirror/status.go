package mirror

import (
	"fmt"

	"github.com/rollbook/rollbook/internal/prose"
	"github.com/rollbook/rollbook/ledger/audit"
)

// A Status is the outcome of one look at the source.
type Status struct {
	audit.Report       // of the whole copy, with the findings of this look
	Added        int64 `json:"added"`       // entries
	SourceSize   int64 `json:"source_size"` // of the source's checkpoint
	Behind       bool  `json:"behind"`      // that is smaller than one seen before, and does not conflict with it
}

// Standing is the part of [Status.Explain] that stays the same while there is no news.
func (s Status) Standing() string {
	games := s.Games
	text := fmt.Sprintf("the copy has %s; games: %d verified, %d failed, %d withheld, %d open",
		prose.Count(s.Size, "entry"), games.Verified, games.Failed, games.Withheld, games.Open)
	if !s.Quorum {
		text += "; its checkpoint lacks the policy's quorum"
	}
	if s.Anchors > 0 && !s.Trusted {
		text += fmt.Sprintf("; its drand chain is not trusted without --chain %v", s.Chain)
	}
	if s.Behind {
		return fmt.Sprintf("the source is behind, with the first %d entries only: %s", s.SourceSize, text)
	}
	return text
}

// Explain says in a line how the copy stands.
func (s Status) Explain() string {
	if s.Added == 0 {
		return s.Standing() + "\n"
	}
	return fmt.Sprintf("added %d: %s\n", s.Added, s.Standing())
}
