package stats

import (
	"encoding/binary"
	"errors"
	"maps"
	"slices"
)

// A topic is a family of counters. Stored tallies hold these numbers, so new
// topics go at the end.
type topic uint32

// Topics of a whole game have one counter, unless they say otherwise.
const (
	topicGames topic = iota
	topicEnded       // revealed
	topicUndecided
	topicLapsed
	topicOverdue
	topicIdleDraws
	topicUntested // rolls in no test of the dice; also a topic of a seat

	// The topics of a seat. Each has a counter for each roll, pair of rolls or outcome.
	topicOpening
	topicRolls
	topicPairs
	topicSecondDouble
	topicLaterDouble
	topicEntering
	topicHitting
	topicBearOff
	topicStoppedRoll
	topicStoppedChance
	topicConcededRoll
)

// A counter is a topic and an index in it.
type counter uint32

const indexBits = 9 // enough for the 441 pairs

func (t topic) at(index int) counter { return counter(t)<<indexBits | counter(index) }

// outcome returns the counter of tries that had some of 36 ways to succeed, and did or did not.
func (t topic) outcome(ways int, success bool) counter {
	if success {
		return t.at(2*ways + 1)
	}
	return t.at(2 * ways)
}

func (c counter) topic() topic { return topic(c >> indexBits) }

// counts is sparse, since one game touches few counters.
type counts map[counter]int64

func (c *counts) add(k counter, n int64) {
	if *c == nil {
		*c = counts{}
	}
	(*c)[k] += n
}

// merge adds other some number of times. It keeps no zero, so that equal tallies have equal bytes.
func (c *counts) merge(other counts, times int64) {
	for k, n := range other {
		if c.add(k, times*n); (*c)[k] == 0 {
			delete(*c, k)
		}
	}
}

// A Tally counts what happened in one game, or in several with equal [Labels].
// The zero Tally is empty. A copy shares its counters with the original.
type Tally struct {
	game  counts
	seats [2]counts
}

func (t *Tally) parts() [3]*counts { return [3]*counts{&t.game, &t.seats[0], &t.seats[1]} }

// Overdue returns a tally that marks games, which other tallies count, as
// past their [Observer.Deadline]. That changes with no entry of theirs, so
// their own tallies cannot hold it.
func Overdue(games int64) *Tally { return &Tally{game: counts{topicOverdue.at(0): games}} }

// Merge adds other to t.
func (t *Tally) Merge(other *Tally) { t.merge(other, 1) }

// Subtract undoes a Merge, before or after it is made. In between, t is a
// change to be merged into a sum, and cannot be stored or collected.
func (t *Tally) Subtract(other *Tally) { t.merge(other, -1) }

func (t *Tally) merge(other *Tally, times int64) {
	for i, part := range t.parts() {
		part.merge(*other.parts()[i], times)
	}
}

// tallyFormat is the first byte of a stored tally.
const tallyFormat = 1

// AppendBinary appends a compact form of t, which is the same for equal tallies. It never fails.
func (t *Tally) AppendBinary(b []byte) ([]byte, error) {
	b = append(b, tallyFormat)
	for _, part := range t.parts() {
		keys := slices.AppendSeq(make([]counter, 0, len(*part)), maps.Keys(*part))
		slices.Sort(keys)
		b = binary.AppendUvarint(b, uint64(len(keys)))
		var before counter
		for _, k := range keys {
			b = binary.AppendUvarint(b, uint64(k-before))
			b = binary.AppendUvarint(b, uint64((*part)[k]))
			before = k
		}
	}
	return b, nil
}

// MarshalBinary is [Tally.AppendBinary] to a new slice.
func (t *Tally) MarshalBinary() ([]byte, error) { return t.AppendBinary(nil) }

var errTally = errors.New("a stored tally is damaged, or of a newer version of rollbook")

// UnmarshalBinary sets t to what [Tally.AppendBinary] wrote.
func (t *Tally) UnmarshalBinary(b []byte) error {
	whole := true
	next := func() int64 {
		v, size := binary.Uvarint(b)
		if size <= 0 || int64(v) < 0 {
			whole = false
			return 0
		}
		b = b[size:]
		return int64(v)
	}
	if next() != tallyFormat {
		return errTally
	}
	var read Tally
	for _, part := range read.parts() {
		size := next()
		if size > int64(len(b)) {
			return errTally
		}
		*part = make(counts, size)
		var k counter
		for range size {
			k += counter(next())
			(*part)[k] = next()
		}
	}
	if !whole || len(b) > 0 {
		return errTally
	}
	*t = read
	return nil
}
