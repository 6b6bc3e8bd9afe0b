package backgammon_test

import (
	"testing"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/backgammon"
)

func TestCube(t *testing.T) {
	var c backgammon.Cube
	if c.Value() != 1 || c.Owner().Set || c.MayDouble(0) != nil || c.MayDouble(1) != nil {
		t.Errorf("in the middle: %+v", c)
	}
	if c = c.Take(1); c.Value() != 2 || c.Owner() != events.Some[events.Seat](1) || c.MayDouble(0) == nil || c.MayDouble(1) != nil {
		t.Errorf("taken: %+v", c)
	}
	for range 5 {
		c = c.Beaver(0)
	}
	if c.Value() != 2048 || c.MayDouble(0) != nil || c.Take(1).MayDouble(1) == nil {
		t.Errorf("near the limit: %+v", c)
	}
}

func TestMultiple(t *testing.T) {
	for loser, want := range map[side]int{{25: 1, 6: 13}: 1, {6: 14, 18: 1}: 2, {6: 14, 19: 1}: 3, {6: 14, 25: 1}: 3} {
		if b := position(side{}, loser); !b.Won(0) || b.Won(1) || b.Multiple(0) != want {
			t.Errorf("%v: %d, want %d", loser, b.Multiple(0), want)
		}
	}
}
