package ledger

import (
	"slices"
	"testing"
)

func TestAFloodDelaysAnotherLaneByOneQuantum(t *testing.T) {
	q := newQueue()
	var taken []string
	add := func(lane string, size int) *request {
		r := &request{lane: lane, size: size, step: func(int) { taken = append(taken, lane) }, durable: make(chan bool, 1)}
		q.incoming = append(q.incoming, r)
		return r
	}
	var flood *request
	for range 16 {
		flood = add("flood", 1000)
	}
	quiet := add("quiet", 1)
	q.admit()
	finished := q.take(nil, func() bool { return len(taken) < 100 })
	if at := slices.Index(taken, "quiet"); at != quantum || len(taken) != 100 || !slices.Equal(finished, []*request{quiet}) {
		t.Errorf("the quiet lane came at step %d of %d, and %d requests finished", at, len(taken), len(finished))
	}
	q.close()
	if <-flood.durable || q.do("late", 1, nil) {
		t.Error("a closed queue reports a request as durable")
	}
}

func TestABlockWaitsForWakingCallersAndForNobodyElse(t *testing.T) {
	q := newQueue()
	for range 100 {
		if q.more() {
			t.Fatal("an empty queue has more")
		}
		q.waking.Add(1) // as for a caller whom the scheduler has yet to run
		go q.do("site", 1, func(int) {})
		if !q.more() {
			t.Fatal("it did not wait while a caller was waking")
		}
		q.waking.Add(-1)
		q.release(q.take(nil, func() bool { return true }), true)
		if q.more() || q.waking.Load() != 0 {
			t.Fatal("it did not wait until the caller had left")
		}
	}
}

func TestBudget(t *testing.T) {
	b := newBudget(Limits{Queue: 15, Share: 10})
	for i, step := range []struct {
		server string
		n      int
		fits   bool
	}{{"a", 10, true}, {"a", 1, false}, {"b", 4, true}, {"b", 2, false}, {"b", 1, true}, {"c", 1, true}, {"c", 1, false}} {
		if b.take(step.server, step.n) != step.fits {
			t.Errorf("step %d: %+v is wrong", i, step)
		}
	}
	if b.add("a", -10); !b.take("b", 5) {
		t.Error("what was given back is still counted")
	}
}
