package events

import (
	"fmt"
	"slices"
)

// Parse sets e to the entry that raw spells, and keeps raw. It accepts the one
// valid spelling alone; any error is the fault [CodeEncoding].
func (e *Entry) Parse(raw []byte) error {
	*e = Entry{}
	if len(raw) > MaxEntrySize {
		return errTooLong(len(raw))
	}
	s := speller{reading: true, b: raw}
	e.spell(&s)
	if len(s.rest()) > 0 {
		s.unexpected("the end")
	}
	if s.err != nil {
		return s.err
	}
	e.Raw, e.Hash = raw, LeafHash(raw)
	return nil
}

// Parse returns the entry that raw spells. See [Entry.Parse].
func Parse(raw []byte) (*Entry, error) {
	e := new(Entry)
	if err := e.Parse(raw); err != nil {
		return nil, err
	}
	return e, nil
}

// Spell appends e's spelling to buf, and sets Raw, which shares that memory,
// and Hash. If a field is out of its range, it returns buf as it was.
func (e *Entry) Spell(buf []byte) ([]byte, error) {
	s := speller{b: buf}
	e.spell(&s)
	raw := slices.Clip(s.b[len(buf):])
	if s.err != nil {
		return buf, s.err
	}
	if len(raw) > MaxEntrySize {
		return buf, errTooLong(len(raw))
	}
	e.Raw, e.Hash = raw, LeafHash(raw)
	return s.b, nil
}

func errTooLong(size int) error {
	return fmt.Errorf("the entry has %d bytes, and may have %d", size, MaxEntrySize)
}

func (e *Entry) spell(s *speller) {
	s.key(`{"i":`)
	integer(s, &e.I, 0, MaxInt)
	s.key(`,"t":`)
	integer(s, &e.T, 0, MaxInt)
	s.key(`,"prev":`)
	s.hex(e.Prev[:])
	s.key(`,"kind":`)
	word(s, &e.Kind, Kinds)
	switch e.Kind {
	case KindGenesis:
		if e.Genesis == nil {
			e.Genesis = new(Genesis)
		}
		e.Genesis.spell(s)
	case KindSeal:
		if e.Seal == nil {
			e.Seal = new(Seal)
		}
		e.Seal.spell(s)
	case KindWitness:
		s.key(`,"checkpoint":`)
		s.base64(&e.Checkpoint)
	case KindUpgrade:
		s.key(`,"version":`)
		integer(s, &e.Version, Version+1, MaxInt)
	default:
		e.spellStep(s)
	}
	s.key("}")
}

// spellStep spells an entry that goes on with a game.
func (e *Entry) spellStep(s *speller) {
	s.key(`,"game":`)
	integer(s, &e.Game, 0, MaxInt)
	s.key(`,"last":`)
	s.hex(e.Last[:])
	if e.Kind != KindReveal && e.Kind != KindLapse {
		s.key(`,"n":`)
		integer(s, &e.N, 1, MaxRolls)
	}
	switch e.Kind {
	case KindContribution:
		e.spellSeat(s)
		s.key(`,"value":`)
		s.hexBetween(&e.Value, 1, 64)
		if s.maybe(`,"by":"server"`, e.ByServer) {
			e.ByServer = true
		}
		if s.optional(`,"sig":`, e.Sig != nil) {
			s.hexBetween(&e.Sig, 64, 64)
		}
		if s.optional(`,"round":`, e.Round != 0) {
			integer(s, &e.Round, 1, MaxRound)
		}
	case KindAnchor:
		s.key(`,"round":`)
		integer(s, &e.Round, 1, MaxRound)
		s.key(`,"signature":`)
		s.hex(e.Signature[:])
	case KindRoll:
		optionalSeat(s, `,"seat":`, &e.Seat)
		s.key(`,"dice":`)
		s.pair(func(i int) { integer(s, &e.Dice[i], 1, 6) })
		if s.optional(`,"seed":`, e.Seed.Set) {
			e.Seed.Set = true
			s.hex(e.Seed.V[:])
		}
		if s.optional(`,"next":`, e.Next.Set) {
			e.Next.Set = true
			s.hex(e.Next.V[:])
		}
	case KindMove:
		e.spellSeat(s)
		s.key(`,"play":`)
		e.Play.spell(s)
	case KindCube:
		e.spellSeat(s)
		s.key(`,"action":`)
		word(s, &e.Action, Actions)
	case KindReveal:
		s.key(`,"seed":`)
		e.Seed.Set = true
		s.hex(e.Seed.V[:])
		s.key(`,"end":`)
		word(s, &e.End, Ends)
		optionalSeat(s, `,"winner":`, &e.Winner)
		if s.optional(`,"points":`, e.Points != 0) {
			integer(s, &e.Points, 1, 65535)
		}
	}
}

func (e *Entry) spellSeat(s *speller) {
	s.key(`,"seat":`)
	e.Seat.Set = true
	integer(s, &e.Seat.V, 0, 1)
}

func optionalSeat(s *speller, key string, seat *Opt[Seat]) {
	if s.optional(key, seat.Set) {
		seat.Set = true
		integer(s, &seat.V, 0, 1)
	}
}

func (p *Play) spell(s *speller) {
	s.list(p.Len(), MaxSteps, func(i int) {
		if s.reading {
			p.n++
		}
		s.mark('[')
		integer(s, &p.steps[i].From, 1, Bar)
		s.mark(',')
		integer(s, &p.steps[i].To, Off, Bar-1)
		s.mark(']')
	})
}

func (g *Genesis) spell(s *speller) {
	version := int64(Version)
	s.key(`,"version":`)
	integer(s, &version, Version, Version)
	s.key(`,"origin":`)
	s.text(&g.Origin, &origins)
	s.key(`,"key":`)
	s.text(&g.Key, &vkeys)
	s.key(`,"beacon":`)
	s.key(`{"chain":`)
	s.hex(g.Beacon.Hash[:])
	s.key(`,"key":`)
	s.hex(g.Beacon.Key[:])
	s.key(`,"genesis":`)
	integer(s, &g.Beacon.Genesis, 0, 1<<32-1)
	s.key(`,"period":`)
	integer(s, &g.Beacon.Period, 1, 3600)
	s.key(`,"group":`)
	s.hex(g.Beacon.Group[:])
	s.key(`,"id":`)
	s.text(&g.Beacon.ID, &names)
	s.key("}")
}

func (l *Seal) spell(s *speller) {
	s.key(`,"server":`)
	s.text(&l.Server, &names)
	s.key(`,"match":`)
	s.text(&l.Match, &names)
	s.key(`,"number":`)
	integer(s, &l.Number, 1, MaxInt)
	s.key(`,"scheme":`)
	word(s, &l.Scheme, Schemes)
	s.key(`,"rules":`)
	word(s, &l.Rules, RuleSets)
	if s.optional(`,"variant":`, l.Variant != "") {
		s.text(&l.Variant, &names)
	}
	if s.optional(`,"options":`, len(l.Options) > 0) {
		l.spellOptions(s)
	}
	optionalSeat(s, `,"first":`, &l.First)
	if s.optional(`,"length":`, l.Length != 0) {
		integer(s, &l.Length, 1, 999)
	}
	if s.optional(`,"score":`, l.Score.Set) {
		l.Score.Set = true
		s.pair(func(i int) { integer(s, &l.Score.V[i], 0, MaxInt) })
	}
	s.key(`,"players":`)
	s.pair(func(i int) { s.text(&l.Players[i], &names) })
	if s.optional(`,"keys":`, len(l.Keys[0])+len(l.Keys[1]) > 0) {
		s.pair(func(i int) {
			if !s.maybe(`""`, len(l.Keys[i]) == 0) {
				s.hexBetween(&l.Keys[i], 32, 32)
			}
		})
		refuseEmpty(s, len(l.Keys[0])+len(l.Keys[1]))
	}
	optionalSeat(s, `,"house":`, &l.House)
	if s.optional(`,"tags":`, len(l.Tags[0])+len(l.Tags[1]) > 0) {
		s.pair(func(seat int) {
			s.list(len(l.Tags[seat]), 4, func(i int) { s.text(item(&l.Tags[seat], i), &names) })
		})
		refuseEmpty(s, len(l.Tags[0])+len(l.Tags[1]))
	}
	s.key(`,"custody":`)
	word(s, &l.Custody, Custodies)
	s.key(`,"ttl":`)
	integer(s, &l.TTL, 60, 365*24*3600)
	s.key(`,"commitment":`)
	s.hex(l.Commitment[:])
}

func (l *Seal) spellOptions(s *speller) {
	s.list(len(l.Options), len(Options), func(i int) {
		word(s, item(&l.Options, i), Options)
		// The protocol's order is the alphabet's.
		if i > 0 && l.Options[i-1] >= l.Options[i] {
			s.fail("expected each of %v at most once, in that order", Options)
		}
	})
	refuseEmpty(s, len(l.Options))
}

// item returns the place of a list's item i, which a reader has yet to add.
func item[T any](list *[]T, i int) *T {
	if i == len(*list) {
		*list = append(*list, *new(T))
	}
	return &(*list)[i]
}

func refuseEmpty(s *speller, size int) {
	if size == 0 {
		s.fail("an empty field must be left out")
	}
}
