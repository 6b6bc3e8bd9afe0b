//go:build faults && linux

package ordeal

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/internal/testenv"
)

func (p *process) peakMiB() (mib int) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid))
	testenv.Check(p.t, err)
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	_, err = fmt.Sscan(peak, &mib)
	testenv.Check(p.t, err)
	return mib >> 10
}

// It takes the whole machine, so it does not run beside the others.
func TestTenTimesTheLoadIsOverloadedInBoundedMemory(t *testing.T) {
	const (
		servers, sendersEach = 6, 100
		array                = events.MaxCommands
		mostMiB              = 1024
	)
	w, l := newWorld(t, t.TempDir())
	var tokens []string
	for k := range servers {
		tokens = append(tokens, l.addToken(fmt.Sprint("flood", k)))
	}
	l.start()
	polite := l.open(events.SchemeLive, "")

	// Senders heed no Retry-After, and do not read what is taken, to cost less than the ledger.
	var offered, taken, overloaded atomic.Int64
	ctx, stop := context.WithCancel(t.Context())
	var senders sync.WaitGroup
	defer senders.Wait()
	defer stop()
	flood := func(token string) {
		game, _ := l.send(token, sealOf(events.SchemeLive, ""))
		for n, body := 1, ""; game != nil && n < events.MaxRolls && ctx.Err() == nil; {
			if body == "" {
				body = "[" + strings.Join(rolls(events.SchemeLive, game.I, n, array/2), ",") + "]"
			}
			offered.Add(array)
			switch status, answer := l.call("/v1/events", token, body); {
			case status == 200 && !strings.Contains(answer, `"error"`):
				taken.Add(array)
				n, body = n+array/2, ""
			case strings.Contains(answer, `"code":"overloaded"`):
				overloaded.Add(array)
			case status != 0 && !strings.Contains(answer, `"code":"unavailable"`):
				t.Errorf("status %d: %.300s", status, answer)
				stop()
			}
		}
	}
	for k := range servers * sendersEach {
		senders.Go(func() {
			for pause(ctx, time.Millisecond) {
				flood(tokens[k%servers])
			}
		})
	}

	length, n := time.Duration(testenv.Size(5, 45))*time.Second, 2
	for start := time.Now(); time.Since(start) < length && pause(ctx, 100*time.Millisecond); n++ {
		l.log(rolls(events.SchemeLive, polite, n, 1)...)
	}
	testenv.Eventually(t, "ten times as many commands offered as taken", func() bool { return taken.Load() > 0 && offered.Load() >= 10*taken.Load() })
	stop()
	senders.Wait()

	peak := l.peakMiB()
	t.Logf("of %d commands %d were taken and %d overloaded; another server had %d rolls; the peak was %d MiB",
		offered.Load(), taken.Load(), overloaded.Load(), n-2, peak)
	if overloaded.Load() < offered.Load()/2 || peak > mostMiB {
		t.Errorf("expected most to be overloaded, in at most %d MiB", mostMiB)
	}
	l.log(rolls(events.SchemeLive, polite, n, 1)...)
	w.check()
}
