package ledger

import (
	"sync"
	"sync/atomic"
)

// ownLane carries anchors, lapses and witness entries. No game server has its name.
const ownLane = ""

// quantum is how many steps a lane takes before the next has its turn.
const quantum = 32

// A request is some steps for the sequencer to take in order, in one block or several.
type request struct {
	lane       string
	step       func(k int)
	next, size int
	durable    chan bool
}

var requests = sync.Pool{New: func() any { return &request{durable: make(chan bool, 1)} }}

// A queue brings requests to the sequencer. Each game server has a lane, and the
// lanes take turns, so one that floods the ledger delays another by a block or two.
type queue struct {
	mu       sync.Mutex
	incoming []*request
	closed   bool
	arrived  chan struct{}
	waking   atomic.Int64 // callers that are released, and have not run since

	// The sequencer's own.
	lanes map[string][]*request
	turns []string // the lanes that have requests, next first
	steps int      // that wait in the lanes
	spare []*request
}

func newQueue() *queue {
	return &queue{arrived: make(chan struct{}, 1), lanes: map[string][]*request{}}
}

// do has the sequencer call step for 0 to size-1. It reports true once all
// that those steps saw and did is durable. After false, some of it may be.
func (q *queue) do(lane string, size int, step func(k int)) bool {
	r := requests.Get().(*request)
	*r = request{lane: lane, step: step, size: size, durable: r.durable}
	defer requests.Put(r)
	q.mu.Lock()
	closed, first := q.closed, len(q.incoming) == 0
	if !closed {
		q.incoming = append(q.incoming, r)
	}
	q.mu.Unlock()
	if closed {
		return false
	}
	if first {
		q.nudge()
	}
	durable := <-r.durable
	if q.waking.Add(-1) == 0 {
		q.nudge()
	}
	return durable
}

func (q *queue) nudge() {
	select {
	case q.arrived <- struct{}{}:
	default:
	}
}

// more admits what has arrived, and reports whether there is a step to take. It
// waits only while callers are waking: one that comes straight back then joins
// this block, and need not wait out two.
func (q *queue) more() bool {
	for {
		waking := q.waking.Load() > 0
		if q.admit(); !q.idle() || !waking {
			return !q.idle()
		}
		<-q.arrived
	}
}

// admit sorts what has arrived into the lanes.
func (q *queue) admit() {
	q.mu.Lock()
	arrived := q.incoming
	q.incoming = q.spare
	q.mu.Unlock()
	for _, r := range arrived {
		waiting := q.lanes[r.lane]
		if len(waiting) == 0 {
			q.turns = append(q.turns, r.lane)
		}
		q.lanes[r.lane] = append(waiting, r)
		q.steps += r.size
	}
	clear(arrived)
	q.spare = arrived[:0]
}

func (q *queue) idle() bool { return len(q.turns) == 0 }

// take takes steps for as long as there are any and room says so, and appends
// the requests that it finishes.
func (q *queue) take(finished []*request, room func() bool) []*request {
	for full := false; !q.idle() && !full; {
		lane := q.turns[0]
		waiting := q.lanes[lane]
		for n := 0; n < quantum && len(waiting) > 0 && !full; n++ {
			r := waiting[0]
			r.step(r.next)
			q.steps--
			if r.next++; r.next == r.size {
				finished = append(finished, r)
				waiting[0], waiting = nil, waiting[1:]
			}
			full = !room()
		}
		q.lanes[lane], q.turns = waiting, q.turns[1:]
		if len(waiting) > 0 {
			q.turns = append(q.turns, lane)
		}
	}
	return finished
}

// close fails every request that waits, and all that come later.
func (q *queue) close() {
	q.mu.Lock()
	q.closed = true
	q.mu.Unlock()
	q.admit()
	for _, waiting := range q.lanes {
		q.release(waiting, false)
	}
}

// release hands requests back to their callers, who may use them again at once.
func (q *queue) release(done []*request, durable bool) {
	q.waking.Add(int64(len(done)))
	for _, r := range done {
		r.durable <- durable
	}
}
