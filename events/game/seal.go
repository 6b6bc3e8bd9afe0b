package game

import (
	"bytes"
	"fmt"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/dice"
)

// sealFlaw says why a seal makes no sense, or nothing if it does.
func sealFlaw(s *events.Seal) string {
	match := s.Length != 0
	length, score := int64(s.Length), s.Score.V
	switch {
	case s.Score.Set != match:
		return "length and score come together in a match, and neither comes in money play"
	case match && max(score[0], score[1]) >= length:
		return fmt.Sprintf("at the score %d-%d a match to %d is over", score[0], score[1], length)
	case s.Has(events.OptionCrawford) && (!match || (score[0] == length-1) == (score[1] == length-1)):
		return "crawford needs exactly one seat a point short of the match's length"
	case s.Has(events.OptionJacoby) && match:
		return "jacoby needs money play, but there is a length"
	case s.Variant != "" && s.Rules != events.RulesDice:
		return `a variant needs the rules "dice"`
	case s.First.Set && s.Has(events.OptionReroll):
		return "with first there is no opening roll, so reroll cannot apply"
	case s.Players[0] == s.Players[1]:
		return "the two players must differ"
	case len(s.Keys[0]) > 0 && bytes.Equal(s.Keys[0], s.Keys[1]):
		return "the two keys must differ"
	case s.House.Set && len(s.Keys[s.House.V]) > 0:
		return "the house never contributes, so it has no key"
	}
	for seat, key := range s.Keys {
		if len(key) > 0 && !dice.ValidKey(key) {
			return fmt.Sprintf("seat %d's key is not a canonical Ed25519 point, or is of small order", seat)
		}
	}
	return ""
}
