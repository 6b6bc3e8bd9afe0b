package events

import "github.com/go-json-experiment/json"

// Rolls and moves are nearly all commands, so they have a plain spelling that is
// written and read with no reflection:
//
//	{"kind":"move","game":7,"n":3,"seat":1,"play":[[8,5],[6,5]]}
//
// It is what most JSON libraries write for the keys in that order. Any other
// spelling means the same, and only costs more.

var plainKinds = []Kind{KindRoll, KindMove}

func (c *Command) spellPlain(s *speller) {
	s.key(`{"kind":`)
	word(s, &c.Kind, plainKinds)
	s.key(`,"game":`)
	integer(s, &c.Game, 1, MaxInt)
	s.key(`,"n":`)
	integer(s, &c.N, 1, MaxRolls)
	if s.optional(`,"seat":`, c.Seat != nil) {
		integer(s, made(&c.Seat), 0, 1)
	}
	if s.optional(`,"dice":`, c.Dice != nil) {
		s.pair(func(i int) { integer(s, &made(&c.Dice)[i], 1, 6) })
	}
	if s.optional(`,"play":`, c.Play != nil) {
		made(&c.Play).Pairs.spell(s)
	}
	s.mark('}')
}

// made returns *p, which a reader has yet to make.
func made[T any](p **T) *T {
	if *p == nil {
		*p = new(T)
	}
	return *p
}

// cutPlain sets c to the plain command that text starts with, and returns the rest.
func (c *Command) cutPlain(text []byte) (rest []byte, ok bool) {
	s := speller{reading: true, quiet: true, b: text}
	if c.spellPlain(&s); s.err != nil {
		*c = Command{}
		return text, false
	}
	return s.rest(), true
}

// Append appends the JSON of a command that has passed its Check.
func (c *Command) Append(b []byte) ([]byte, error) {
	if c.Seed == nil && c.Next == nil && (c.Play == nil || c.Play.Text == "") {
		s := speller{quiet: true, b: b}
		if c.spellPlain(&s); s.err == nil {
			return s.b, nil
		}
	}
	text, err := json.Marshal(*c) // a copy, so that only this way puts a command on the heap
	return append(b, text...), err
}
