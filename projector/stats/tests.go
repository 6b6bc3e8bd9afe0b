package stats

import (
	"fmt"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/backgammon"
)

// A TestID names a test for good, so that pages can word its result in any language.
type TestID string

// The tests, in the order of a cohort's results.
const (
	TestFaces          TestID = "faces"            // the 6 faces
	TestRolls          TestID = "rolls"            // the 21 rolls
	TestPairs          TestID = "pairs"            // a roll, given the game's roll before it
	TestDoubles        TestID = "doubles"          // the share of doubles
	TestPips           TestID = "pips"             // pips a roll
	TestSecondDouble   TestID = "second-double"    // a double straight after one of the seat's own
	TestLongRuns       TestID = "long-runs"        // a double after two or more in a row
	TestOpening        TestID = "opening"          // openings won; by seat 0 where the cohort has both seats
	TestEntering       TestID = "entering"         // coming in from the bar
	TestHitting        TestID = "hitting"          // a roll that can hit a blot
	TestBearOffDoubles TestID = "bear-off-doubles" // doubles with all checkers home
	TestStoppedPips    TestID = "stopped-pips"     // pips of the roll that would have come next in an aborted, timed out or expired game
	TestStoppedChance  TestID = "stopped-chance"   // whether that roll would have entered or, with nothing on the bar, could have hit
	TestConcededPips   TestID = "conceded-pips"    // pips of the roll that would have come next after a resignation or a drop
)

// A Unit says what the figures of a [Result] are.
type Unit string

// The units.
const (
	UnitShare     Unit = "share"      // of the sample, from 0 to 1
	UnitPips      Unit = "pips"       // a roll, on average; a double counts its four steps
	UnitChiSquare Unit = "chi-square" // the distance of all cells from their expected counts
)

// The samples below which a test is too small.
const (
	manyRolls = 1000
	manyTries = 400
	manyGames = 100
	manyPairs = leastExpected * allWays * allWays
)

// A measurement is a cohort's sample for one test.
type measurement interface {
	size() int64
	testable() bool
	// result returns the figures, with the interval that fair dice leave with a chance of at most level.
	result(level float64) Result
}

type test struct {
	id      TestID
	unit    Unit
	needs   int64
	measure func(counts) measurement
	// phrase says what was seen, given the observed figure and the sample.
	phrase string
}

var tests = []test{
	{TestFaces, UnitChiSquare, manyRolls, faces, "The six faces in %[2]s rolls are %[1]s"},
	{TestRolls, UnitChiSquare, manyRolls, distinct, "The 21 kinds of roll in %[2]s rolls are %[1]s"},
	{TestPairs, UnitChiSquare, manyPairs, pairs, "The 441 kinds of pair in %[2]s successive rolls are %[1]s"},
	{TestDoubles, UnitShare, manyRolls, doubles, "Doubles came in %s of %s rolls"},
	{TestPips, UnitPips, manyRolls, pips(topicRolls), "A roll was worth %s pips on average, over %s rolls"},
	{TestSecondDouble, UnitShare, manyTries, tries(topicSecondDouble), "A player's double was followed by their second in %s of %s cases"},
	{TestLongRuns, UnitShare, manyTries, tries(topicLaterDouble), "A player's run of two or more doubles went on in %s of %s cases"},
	{TestOpening, UnitShare, manyTries, tries(topicOpening), "This side (seat 0, where both players count) won %s of %s opening rolls"},
	{TestEntering, UnitShare, manyTries, tries(topicEntering), "A checker came in from the bar in %s of %s tries"},
	{TestHitting, UnitShare, manyTries, tries(topicHitting), "A roll that could hit came in %s of %s shots at a blot"},
	{TestBearOffDoubles, UnitShare, manyTries, tries(topicBearOff), "Doubles came in %s of %s rolls in the bear-off"},
	{TestStoppedPips, UnitPips, manyGames, pips(topicStoppedRoll), "In games that were stopped, the next roll would have been worth %s pips on average, over %s rolls"},
	{TestStoppedChance, UnitShare, manyGames, tries(topicStoppedChance), "In games that were stopped, the next roll would have entered or hit in %s of %s chances"},
	{TestConcededPips, UnitPips, manyGames, pips(topicConcededRoll), "In games that were resigned or dropped, the next roll would have been worth %s pips on average, over %s rolls"},
}

func (t *test) run(c counts, level float64, withCells bool) Result {
	m := t.measure(c)
	r := Result{P: 1}
	if m.testable() {
		r = m.result(level)
	}
	if table, ok := m.(*table); ok && withCells {
		r.Cells = table.cells(level)
	}
	r.Test, r.Unit, r.Sample, r.Needs = t.id, t.unit, m.size(), t.needs
	switch {
	case r.Observed < r.Low || r.Observed > r.High:
		r.State = StateAlarm
	case r.Sample < r.Needs || !m.testable():
		r.State = StateTooSmall
	default:
		r.State = StateNormal
	}
	r.Sentence = t.sentence(&r, m.testable())
	return r
}

// tries measures the successes of a topic against the chance that each try had.
func tries(t topic) func(counts) measurement {
	return func(c counts) measurement {
		s := new(sum)
		for ways := 1; ways < allWays; ways++ {
			if yes, no := c[t.outcome(ways, true)], c[t.outcome(ways, false)]; yes+no > 0 {
				s.add(coin(float64(ways)/allWays), yes+no, float64(yes))
			}
		}
		return s
	}
}

// scored measures the total of a score over the rolls of a topic.
func scored(t topic, score func(events.Dice) float64) func(counts) measurement {
	var fair law
	for _, d := range rolls {
		fair = fair.with(score(d), chanceOf(d))
	}
	return func(c counts) measurement {
		var n int64
		var total float64
		for i, d := range rolls {
			n += c[t.at(i)]
			total += float64(c[t.at(i)]) * score(d)
		}
		s := new(sum)
		s.add(fair, n, total)
		return s
	}
}

func pips(t topic) func(counts) measurement { return scored(t, pipsOf) }

var doubles = scored(topicRolls, func(d events.Dice) float64 {
	if d.Double() {
		return 1
	}
	return 0
})

func faces(c counts) measurement {
	t := &table{name: func(_, face int) string { return fmt.Sprint(face + 1) }}
	row := make([]int64, backgammon.Faces)
	for i, d := range rolls {
		n := c[topicRolls.at(i)]
		row[d[0]-1] += n
		row[d[1]-1] += n
		t.rolls += n
	}
	for range row {
		t.chances = append(t.chances, 1.0/backgammon.Faces)
	}
	t.rows = append(t.rows, row)
	return t
}

func distinct(c counts) measurement {
	return rollTable(c, topicRolls, 1, func(_, i int) string { return rolls[i].String() })
}

// pairs has a row for each first roll, and takes the row's total as given.
// Successive pairs overlap, so their counts alone do not follow a chi-square law.
func pairs(c counts) measurement {
	return rollTable(c, topicPairs, distinctRolls, func(i, j int) string { return rolls[i].String() + " " + rolls[j].String() })
}

func rollTable(c counts, of topic, rows int, name func(row, column int) string) *table {
	t := &table{name: name}
	for _, d := range rolls {
		t.chances = append(t.chances, chanceOf(d))
	}
	for i := range rows {
		row := make([]int64, distinctRolls)
		for j := range row {
			row[j] = c[of.at(i*distinctRolls+j)]
			t.rolls += row[j]
		}
		t.rows = append(t.rows, row)
	}
	return t
}
