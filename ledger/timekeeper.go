package ledger

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/rollbook/rollbook/events"
)

// Margins of the timekeeper, in milliseconds.
const (
	// relayDelay is how long after its time a beacon may first be seen.
	relayDelay = 2000
	// staleAfter is how long, past two periods, the newest beacon counts as fresh.
	staleAfter = 5000
	// driftShare makes an old beacon's word fade by a thousandth of its age, which
	// is more than any monotonic clock runs fast.
	driftShare = 1000
)

// A timekeeper gives the log its time, in Unix milliseconds.
//
// That time can never go back, so it must never leap ahead, and the wall clock
// alone cannot be believed. A beacon can: it shows that its round's time has
// come. So the time is the wall clock's, held within a window that opens at
// what the beacons and the monotonic clock show.
type timekeeper struct {
	clock Clock
	chain *events.Chain
	lead  int64

	mu     sync.Mutex
	base   int64 // a time that had come when the monotonic clock read baseAt
	baseAt time.Duration
	newest int64 // round; while it is 0, base is the last entry's time
	ahead  int64 // of the wall clock over base, when that round was first seen
	agreed bool  // the wall clock has, at some point, not been past the window
}

func newTimekeeper(clock Clock, chain *events.Chain, lead time.Duration) *timekeeper {
	return &timekeeper{clock: clock, chain: chain, lead: max(lead.Milliseconds(), 1), base: chain.Time(1), baseAt: clock.Elapsed()}
}

func (k *timekeeper) period() int64 { return k.chain.Period * 1000 }
func (k *timekeeper) window() int64 { return k.period() + relayDelay }

// read returns the least that the time can be, and the wall clock's lead over that.
func (k *timekeeper) read() (least, ahead int64) {
	least = k.base + (k.clock.Elapsed() - k.baseAt).Milliseconds()
	return least, k.clock.Now().UnixMilli() - least
}

// resume goes on from the last entry's time, until a beacon is seen.
func (k *timekeeper) resume(t int64) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if least, _ := k.read(); k.newest == 0 && t > least {
		k.base, k.baseAt = t, k.clock.Elapsed()
	}
}

// saw notes the newest round that the relays have, once its beacon is verified.
func (k *timekeeper) saw(round int64) {
	k.mu.Lock()
	defer k.mu.Unlock()
	base := k.chain.Time(round)
	if k.newest != 0 {
		least, _ := k.read()
		base = max(base, least-(least-k.base)/driftShare)
	}
	k.base, k.baseAt, k.newest = base, k.clock.Elapsed(), round
	_, k.ahead = k.read()
	k.agreed = k.agreed || k.ahead <= k.window()
}

func (k *timekeeper) now() int64 {
	k.mu.Lock()
	defer k.mu.Unlock()
	least, ahead := k.read()
	if k.newest == 0 {
		return least
	}
	return least + min(max(ahead, 0), k.window())
}

// roundFor returns the round for an entry of time t to name, or why none is safe.
func (k *timekeeper) roundFor(t int64) (int64, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	least, ahead := k.read()
	switch age := least - k.chain.Time(k.newest); {
	case k.newest == 0:
		return 0, errors.New("no drand relay has given a beacon yet")
	case age > 2*k.period()+staleAfter:
		return 0, fmt.Errorf("the newest drand beacon is %d s old", age/1000)
	case !k.agreed:
		// Stale relays, a chain that is catching up and a fast clock all look like this.
		return 0, fmt.Errorf("the newest drand beacon is %d s old by this machine's clock: either the clock or the relays are wrong", (age+ahead)/1000)
	case ahead > k.ahead+relayDelay:
		// After a suspend it is the monotonic clock that is wrong.
		return 0, errors.New("the clock has jumped ahead since the newest drand beacon")
	}
	lead := k.lead
	if ahead < -relayDelay {
		lead += k.period() // the time rests on beacons alone, which may have been seen that late
	}
	return k.chain.RoundAt(t+lead-1) + 1, nil
}

// untilNextRound returns how long it is until the round after the newest is
// due. It is negative once that round is late.
func (k *timekeeper) untilNextRound() time.Duration {
	k.mu.Lock()
	defer k.mu.Unlock()
	now, ahead := k.read()
	if ahead > 0 && ahead <= k.window() {
		now += ahead
	}
	return time.Duration(k.chain.Time(k.newest+1)-now) * time.Millisecond
}
