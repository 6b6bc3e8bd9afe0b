package api

import (
	"slices"
	"testing"
)

func TestJudgementsAreForgottenByTheirSize(t *testing.T) {
	c := newJudgements(4 * judgementCost)
	expect := func(bytes int, games ...int64) {
		t.Helper()
		if c.bytes != bytes || !slices.Equal(c.kept.Keys(), games) {
			t.Fatalf("games %v are kept in %d bytes, expected %v in %d", c.kept.Keys(), c.bytes, games, bytes)
		}
	}
	forgotten := c.of(1)
	for id := range int64(4) {
		c.of(id + 2)
	}
	expect(4*judgementCost, 2, 3, 4, 5)
	c.charge(2, c.of(2), 3*judgementCost)
	expect(4*judgementCost, 5, 2)
	c.of(1)
	c.charge(1, forgotten, 4*judgementCost)
	expect(4*judgementCost, 2, 1)
}
