package pages_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/rollbook/rollbook/ledger/logtest"
)

func openDice(t *testing.T) *tab {
	s, b := newSite(t, logtest.Build(t, logtest.Config{Games: 1}), nil), newTab(t)
	b.open(s.URL, "/dice")
	return b
}

// lands reports whether a checker can stop at a distance, by trying each order of the dice.
func lands(distance int, dice []int) bool {
	for i, die := range dice {
		if die == distance || lands(distance-die, slices.Delete(slices.Clone(dice), i, i+1)) {
			return true
		}
	}
	return false
}

func TestDistanceTable(t *testing.T) {
	b := openDice(t)
	b.says("#reaching", "17 rolls of 36 reach 6: a chance of 47%")
	b.press("#distance", kb.Home)
	for distance := 1; distance <= 24; distance++ {
		var want []string
		for roll := range 36 {
			dice := []int{roll/6 + 1, roll%6 + 1}
			if dice[0] == dice[1] {
				dice = slices.Repeat(dice, 2)
			}
			if lands(distance, dice) {
				want = append(want, fmt.Sprintf("%d-%d", dice[0], dice[1]))
			}
		}
		if lit := eval[[]string](b, `$$("#reach .lit").map(cell => cell.textContent)`); !slices.Equal(lit, want) {
			t.Errorf("distance %d lights %v, not %v", distance, lit, want)
		}
		b.says("#reaching", fmt.Sprint(len(want), " roll"), fmt.Sprint(" ", distance, ":"))
		b.press("#distance", kb.ArrowRight)
	}
	b.says("#reaching", "1 roll of 36 reaches 24")
}

func TestRollingTable(t *testing.T) {
	b := openDice(t)
	for _, times := range []string{"36", "360", "3600"} {
		b.press(`#streaks [value="`+times+`"]`, kb.Enter)
	}
	b.says("#total", "Rolls: 3,996. Empty cells: 0 of 36.")
	if sum := eval[int](b, `$$("#streaks tbody td").reduce((sum, cell) => sum + Number(cell.textContent), 0)`); sum != 3996 {
		t.Errorf("the cells add up to %d", sum)
	}
	b.press("#reset", " ")
	b.says("#total", "Rolls: 0. Empty cells: 36 of 36.")
}

func TestChangedSeedIsCaught(t *testing.T) {
	b := openDice(t)
	const holds = `$("#caught.verified") && $("#fingerprint").textContent === $("#published").textContent`
	b.await(holds)
	b.press("#change", kb.Enter)
	b.await(`$("#caught.failed") && $$("#tamper .changed").length === 1`)
	b.press("#restore", kb.Enter)
	b.await(holds)
}
