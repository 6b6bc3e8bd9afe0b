//go:build faults && linux

package ordeal

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/internal/testenv"
)

var matches atomic.Int64

// sealOf returns the seal of a new game of dice alone, with more fields if there are any.
func sealOf(scheme events.Scheme, more string) string {
	return fmt.Sprintf(`{"kind":"seal","match":"m%d","number":1,"players":["ann","bob"],"rules":"dice","first":0,"scheme":%q%s}`, matches.Add(1), scheme, more)
}

func contributions(game int64, n int) []string {
	const form = `{"kind":"contribution","game":%d,"n":%d,"seat":%d,"value":"000102030405060708090a0b0c0d0e0f"}`
	return []string{fmt.Sprintf(form, game, n, 0), fmt.Sprintf(form, game, n, 1)}
}

// rolls returns the commands for count rolls from number n on, with the contributions that they need.
func rolls(scheme events.Scheme, game int64, n, count int) (commands []string) {
	for end := n + count; n < end; n++ {
		if scheme == events.SchemeLive {
			commands = append(commands, contributions(game, n)[(n-1)%2])
		} else if n == 1 {
			commands = append(commands, contributions(game, n)...)
		}
		commands = append(commands, fmt.Sprintf(`{"kind":"roll","game":%d,"n":%d}`, game, n))
	}
	return commands
}

// send makes one try. It returns the last command's entry, or else the first refusal, if there was an answer.
func (l *ledger) send(token string, commands ...string) (last *events.Entry, refusal *events.Refusal) {
	w := l.w
	status, body := l.call("/v1/events", token, "["+strings.Join(commands, ",")+"]")
	if status == 0 {
		return nil, nil
	}
	if status != 200 {
		if json.Unmarshal([]byte(body), &refusal) != nil {
			w.Errorf("status %d: %.200s", status, body)
			return nil, nil
		}
		return nil, refusal
	}
	var answers []struct {
		Entry jsontext.Value  `json:"entry"`
		Error *events.Refusal `json:"error"`
	}
	err := json.Unmarshal([]byte(body), &answers)
	for _, a := range answers {
		if a.Error != nil {
			if refusal == nil {
				refusal = a.Error
			}
		} else if last, err = events.Parse(a.Entry); err == nil {
			w.noteEntry(last)
		}
	}
	if err != nil || len(answers) != len(commands) {
		w.Errorf("%d commands got %.200s: %v", len(commands), body, err)
	}
	if refusal != nil {
		return nil, refusal
	}
	return last, nil
}

// log sends commands until they are taken, and returns the last one's entry.
func (l *ledger) log(commands ...string) (last *events.Entry) {
	l.w.Helper()
	testenv.Eventually(l.w, "an entry for "+commands[0], func() bool {
		var refusal *events.Refusal
		if last, refusal = l.send(l.w.token, commands...); refusal != nil && !refusal.Temporary() {
			l.w.Fatalf("%s: %v", commands[0], refusal)
		}
		return last != nil
	})
	return last
}

// A crowd is some players, each of whom plays one game after another.
type crowd struct {
	players int
	rolls   int           // the most in one request
	pause   time.Duration // before each
}

// steady keeps a ledger busy, and leaves the machine room for other tests.
var steady = crowd{players: 6, rolls: 10, pause: 20 * time.Millisecond}

// play has a crowd send its commands to any of the ledgers, while readers note
// each checkpoint, until stop is called. Clients may see no failure but one that says to try again.
func (w *world) play(c crowd) (stop func()) {
	ctx, cancel := context.WithCancel(w.Context())
	var running sync.WaitGroup
	for k := range c.players {
		running.Go(func() {
			p := player{w, c, rand.New(rand.NewPCG(uint64(k), 0))}
			for p.playGame(ctx, []events.Scheme{events.SchemeLive, events.SchemeSealed}[k%2]) {
			}
		})
	}
	for _, l := range w.ledgers {
		running.Go(func() {
			for pause(ctx, 20*time.Millisecond) {
				w.noteCheckpoint(l)
			}
		})
	}
	stop = func() { cancel(); running.Wait() }
	w.Cleanup(stop)
	return stop
}

// awaitPlay waits until some more entries are acknowledged.
func (w *world) awaitPlay() {
	w.Helper()
	enough := w.acknowledged() + 100
	testenv.Eventually(w, "play to go on", func() bool { return w.acknowledged() >= enough })
}

func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err() == nil
}

type player struct {
	*world
	crowd
	random *rand.Rand
}

func (p player) playGame(ctx context.Context, scheme events.Scheme) bool {
	seal := p.insist(ctx, sealOf(scheme, ""))
	if seal == nil {
		return false
	}
	for n, length := 1, 1+p.random.IntN(600); n <= length; {
		count := 1 + p.random.IntN(p.rolls)
		if p.insist(ctx, rolls(scheme, seal.I, n, count)...) == nil {
			return false
		}
		n += count
	}
	return p.insist(ctx, fmt.Sprintf(`{"kind":"reveal","game":%d,"end":"abort"}`, seal.I)) != nil
}

func (p player) insist(ctx context.Context, commands ...string) *events.Entry {
	for pause(ctx, p.pause) {
		last, refusal := p.ledgers[p.random.IntN(len(p.ledgers))].send(p.token, commands...)
		if last != nil {
			return last
		}
		if refusal != nil && !refusal.Temporary() {
			p.Errorf("%s: %v", commands[0], refusal)
			break
		}
	}
	return nil
}
