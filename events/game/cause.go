package game

import (
	"encoding/hex"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/dice"
)

// A mistake is a wrong way to roll that a game server could fall into.
type mistake struct {
	cause string
	// least is the number of rolls that must fit. One in 36 fits a wholly
	// different draw by chance, so that takes more than one.
	least int
	gives func(d dice.Draw, seed events.Seed, n int, logged events.Dice) bool
}

var mistakes = []mistake{
	{"the two dice are swapped or sorted", 1, func(d dice.Draw, seed events.Seed, n int, logged events.Dice) bool {
		want := d.Roll(seed, n)
		return logged == want || logged == events.Dice{want[1], want[0]}
	}},
	{"bytes of 252 and more are used, not skipped", 1, func(d dice.Draw, seed events.Seed, n int, logged events.Dice) bool {
		block := d.Cup(seed).Block(n, 0)
		return logged == events.Dice{int8(block[0]%6 + 1), int8(block[1]%6 + 1)}
	}},
	{"the anchor is not mixed into the draw", 2, func(d dice.Draw, seed events.Seed, n int, logged events.Dice) bool {
		d.Anchor = nil
		return logged == d.Roll(seed, n)
	}},
	{"the values are hashed as hex text, not as bytes", 2, func(d dice.Draw, seed events.Seed, n int, logged events.Dice) bool {
		d.Values = [2][]byte{hex.AppendEncode(nil, d.Values[0]), hex.AppendEncode(nil, d.Values[1])}
		return logged == d.Roll(seed, n)
	}},
	{"rolls are counted from 0, not from 1", 2, func(d dice.Draw, seed events.Seed, n int, logged events.Dice) bool {
		return logged == d.Roll(seed, n-1)
	}},
	{"a roll was skipped, so the rest come one early", 2, func(d dice.Draw, seed events.Seed, n int, logged events.Dice) bool {
		return logged == d.Roll(seed, n+1)
	}},
}

// mostRollsTried bounds the work that a failed game costs.
const mostRollsTried = 32

// likelyCause names a mistake that gives all of rolls. The first of them, number n, is wrong.
func likelyCause(d dice.Draw, seed events.Seed, n int, rolls []loggedRoll) string {
	rolls = rolls[:min(len(rolls), mostRollsTried)]
	for _, m := range mistakes {
		fits := len(rolls) >= m.least
		for i, r := range rolls {
			fits = fits && m.gives(d, seed, n+i, r.dice())
		}
		if fits {
			return m.cause
		}
	}
	return ""
}
