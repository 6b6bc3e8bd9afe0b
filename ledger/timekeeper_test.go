package ledger

import (
	"testing"
	"time"

	"github.com/rollbook/rollbook/events"
)

// A handClock moves only when it is told to.
type handClock struct {
	wall    time.Time
	elapsed time.Duration
}

func (c *handClock) Now() time.Time                       { return c.wall }
func (c *handClock) Elapsed() time.Duration               { return c.elapsed }
func (c *handClock) After(time.Duration) <-chan time.Time { return nil }
func (c *handClock) pass(d time.Duration)                 { c.wall, c.elapsed = c.wall.Add(d), c.elapsed+d }

var testChain = &events.Chain{Genesis: 1_000_000, Period: 3}

func keeperAt(round int64) (*timekeeper, *handClock) {
	clock := &handClock{wall: time.UnixMilli(testChain.Time(round))}
	return newTimekeeper(clock, testChain, DefaultLead), clock
}

func TestTheNamedRoundIsTheFirstALeadAhead(t *testing.T) {
	k, clock := keeperAt(100)
	if _, err := k.roundFor(k.now()); err == nil {
		t.Error("a round was named before any beacon")
	}
	k.saw(100)
	for _, step := range []struct {
		pass time.Duration
		want int64
	}{{0, 101}, {time.Second, 101}, {time.Millisecond, 102}, {3 * time.Second, 103}} {
		clock.pass(step.pass)
		if got, err := k.roundFor(k.now()); got != step.want {
			t.Errorf("after %v: round %d, %v; want %d", clock.elapsed, got, err, step.want)
		}
	}
}

// A chain that halted gives a round each second until it has caught up.
func TestNoRoundThatIsDueIsNamedWhileAChainCatchesUp(t *testing.T) {
	for _, seenBefore := range []bool{true, false} {
		k, clock := keeperAt(100)
		if seenBefore {
			k.saw(100)
		}
		clock.pass(10 * time.Minute)
		named := 0
		for round := int64(101); round < 500; round++ {
			clock.pass(max(time.Second, time.UnixMilli(testChain.Time(round)).Sub(clock.wall)))
			k.saw(round)
			if got, err := k.roundFor(k.now()); err == nil {
				if named++; testChain.Time(got) < clock.wall.Add(time.Second).UnixMilli() {
					t.Fatalf("round %d was named at %v", got, clock.wall)
				}
			}
		}
		if named == 0 {
			t.Error("no round was named after the chain had caught up")
		}
	}
}

func TestNoRoundIsNamedAfterASuspendUntilANewBeacon(t *testing.T) {
	k, clock := keeperAt(100)
	k.saw(100)
	clock.wall = clock.wall.Add(time.Hour)
	if round, err := k.roundFor(k.now()); err == nil {
		t.Errorf("round %d was named, which is an hour old", round)
	}
	k.saw(1300)
	if round, err := k.roundFor(k.now()); round != 1301 {
		t.Errorf("round %d, %v", round, err)
	}
}

func TestAFastMonotonicClockDoesNotCarryTheTimeAway(t *testing.T) {
	k, clock := keeperAt(100)
	for round := int64(100); round < 100_000; round++ {
		k.saw(round)
		clock.pass(3 * time.Second)
		clock.elapsed += 1500 * time.Microsecond // 500 parts in a million
	}
	if ahead := k.now() - clock.wall.UnixMilli(); ahead > 10 {
		t.Errorf("the time is %d ms ahead", ahead)
	}
}

func TestUptimeCountsOnlyTimeThatWasServed(t *testing.T) {
	u := uptime{Until: 1000}
	u.advance(2000, 1000)
	u.advance(60_000, 1000) // frozen, or a leap of the clock
	u.advance(61_000, 0)    // not ready
	u.advance(62_000, 1000)
	for since, want := range map[int64]int64{1000: 3000, 2500: 1500, 30_000: 1000, 61_500: 500} {
		if got := u.servedSince(since); got != want {
			t.Errorf("served since %d: %d, want %d", since, got, want)
		}
	}
	for range 3 * mostOutages {
		u.advance(u.Until+2000, 1000)
	}
	if got := u.servedSince(1000); len(u.Outages) > mostOutages || got > 3000+3*mostOutages*1000 || got < (mostOutages-1)*1000 {
		t.Errorf("%d outages, %d ms served", len(u.Outages), got)
	}
}
