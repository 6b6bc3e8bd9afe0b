package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/rollbook/rollbook/events"
)

// scripted is a ledger that answers each array as a test says.
type scripted func(ctx context.Context, commands []events.Command) ([]events.Answer, error)

func (s scripted) post(ctx context.Context, _ route, body []byte) ([]byte, error) {
	commands, _, refusal := events.DecodeCommands(body)
	if refusal != nil {
		return nil, refusal
	}
	answers, err := s(ctx, commands)
	if err != nil {
		return nil, err
	}
	return json.Marshal(answers)
}

func (scripted) get(context.Context, string) ([]byte, error) { return nil, errors.ErrUnsupported }
func (scripted) close()                                      {}

func over(t *testing.T, via transport) *Client {
	c := &Client{transport: via, timeout: defaultTimeout, patience: defaultPatience}
	c.life, c.close = context.WithCancel(context.Background())
	t.Cleanup(c.Close)
	return c
}

func accept(commands []events.Command) []events.Answer {
	answers := make([]events.Answer, len(commands))
	for i, c := range commands {
		answers[i].Entry = &events.Entry{Kind: events.KindRoll, Game: c.Game, N: c.N, Dice: events.Dice{1, 2}}
		_, _ = answers[i].Entry.Spell(nil)
	}
	return answers
}

func roll(ctx context.Context, c *Client, game int) error {
	answer, err := c.send(ctx, &events.Command{Kind: events.KindRoll, Game: int64(game), N: 1})
	if err == nil && answer.Entry.Game != int64(game) {
		return fmt.Errorf("game %d got the answer of game %d", game, answer.Entry.Game)
	}
	return err
}

func TestConcurrentCallsShareArraysButNotTheirCancellation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const calls = 2000
		var requests atomic.Int32
		open := make(chan struct{})
		c := over(t, scripted(func(ctx context.Context, commands []events.Command) ([]events.Answer, error) {
			requests.Add(1)
			<-open
			return accept(commands), ctx.Err()
		}))
		impatient, cancel := context.WithCancel(t.Context())
		var all sync.WaitGroup
		for game := 1; game <= calls; game++ {
			ctx, want := t.Context(), error(nil)
			if game%2 == 1 {
				ctx, want = impatient, context.Canceled
			}
			all.Go(func() {
				if err := roll(ctx, c, game); !errors.Is(err, want) {
					t.Errorf("game %d: %v, want %v", game, err, want)
				}
			})
		}
		synctest.Wait()
		cancel()
		synctest.Wait()
		start := time.Now()
		close(open)
		all.Wait()
		if n := requests.Load(); n > lanes+calls/batchCommands || time.Since(start) > 0 {
			t.Errorf("%d calls took %d requests, and waited %v for a timer", calls, n, time.Since(start))
		}
	})
}

func TestArraysShrinkUntilASlowLedgerFinishesThem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := over(t, scripted(func(ctx context.Context, commands []events.Command) ([]events.Answer, error) {
			select {
			case <-time.After(time.Duration(len(commands)) * 100 * time.Millisecond):
				return accept(commands), nil
			case <-ctx.Done():
				return nil, lost(ctx.Err())
			}
		}))
		var all sync.WaitGroup
		for game := range 4000 {
			all.Go(func() {
				if err := roll(t.Context(), c, game+1); err != nil {
					t.Error(err)
				}
			})
		}
		all.Wait()
	})
}

func TestWhatIsSentAgain(t *testing.T) {
	for _, c := range []struct {
		first error
		again bool
		after time.Duration
	}{
		{lost(io.ErrUnexpectedEOF), true, 0},
		{&lostError{io.EOF, 7 * time.Second}, true, 7 * time.Second},
		{events.Refusef(events.CodeSkipped, "…"), true, 0},
		{events.Refusef(events.CodeOverloaded, "…"), true, time.Second},
		{events.Refusef(events.CodeAnchorPending, "…"), true, time.Second},
		{&events.Refusal{Code: events.CodeUnavailable, RetryAfter: 30}, true, 30 * time.Second},
		{events.Refusef(events.CodeRules, "…"), false, 0},
		{events.Refusef(events.CodeUnauthorized, "…"), false, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			tries, start := 0, time.Now()
			err := roll(t.Context(), over(t, scripted(func(_ context.Context, commands []events.Command) ([]events.Answer, error) {
				if tries++; tries > 1 {
					return accept(commands), nil
				}
				if refusal, ok := errors.AsType[*events.Refusal](c.first); ok {
					return []events.Answer{{Error: refusal}}, nil
				}
				return nil, c.first
			})), 1)
			if waited := time.Since(start); (err == nil) != c.again || waited < c.after || waited > c.after+time.Second {
				t.Errorf("after %v: %v in %d tries and %v", c.first, err, tries, waited)
			}
		})
	}
}

func TestACallEndsWithPatienceOrTheClient(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := over(t, scripted(func(ctx context.Context, _ []events.Command) ([]events.Answer, error) {
			<-ctx.Done()
			return nil, lost(ctx.Err())
		}))
		start := time.Now()
		if err := roll(t.Context(), c, 1); !errors.Is(err, ErrUnanswered) || time.Since(start) < defaultPatience {
			t.Errorf("%v after %v", err, time.Since(start))
		}
		time.AfterFunc(time.Second, c.Close)
		if err := roll(t.Context(), c, 1); !errors.Is(err, ErrClosed) {
			t.Errorf("on closing: %v", err)
		}
	})
}

func TestHTTPGoesOnToTheNextURL(t *testing.T) {
	serve := func(status int, answer any) *httptest.Server {
		s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			_ = json.MarshalWrite(w, answer)
		}))
		t.Cleanup(s.Close)
		return s
	}
	gone := serve(http.StatusOK, nil)
	urls := []string{
		gone.URL,
		serve(http.StatusBadGateway, "a proxy's page").URL,
		serve(http.StatusOK, []events.Answer{{Error: &events.Refusal{Code: events.CodeUnavailable}}}).URL,
		serve(http.StatusOK, accept([]events.Command{{Game: 1, N: 1}})).URL,
	}
	gone.Close()
	if err := roll(t.Context(), over(t, newHTTP(&Config{URLs: urls})), 1); err != nil {
		t.Error(err)
	}
}

func TestRetryAfter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		date := time.Now().Add(time.Minute).UTC().Format(http.TimeFormat)
		for header, want := range map[string]time.Duration{"3": 3 * time.Second, date: time.Minute, "": 0, "-1": 0, "soon": 0} {
			if got := retryAfter(header); got != want {
				t.Errorf("%q: %v, want %v", header, got, want)
			}
		}
	})
}

func TestCommandsSurviveTheWire(t *testing.T) {
	play := events.NewPlay(events.Step{From: 25, To: 22}, events.Step{From: 6, To: 0})
	for _, c := range []events.Command{
		{Kind: events.KindRoll, Game: 7, N: 12},
		{Kind: events.KindRoll, Game: 7, N: 1, Seat: new(events.Seat(1)), Dice: &events.Dice{6, 1}},
		{Kind: events.KindRoll, Game: 7, N: 1, Dice: &events.Dice{6, 1}, Seed: &events.Seed{1}, Next: &events.Commitment{2}},
		{Kind: events.KindMove, Game: 7, N: 1, Play: &events.Move{}},
		{Kind: events.KindMove, Game: 7, N: 1, Seat: new(events.Seat(0)), Play: &events.Move{Pairs: play}},
		{Kind: events.KindMove, Game: 7, N: 1, Play: &events.Move{Text: `8/5"},{"`}},
	} {
		text, err := appendCommand(nil, &c)
		if got, _, _ := events.DecodeCommands(text); err != nil || !reflect.DeepEqual(got, []events.Command{c}) {
			t.Errorf("%+v went as %s, %v", c, text, err)
		}
	}
	huge := &events.Command{Kind: events.KindSeal, Match: strings.Repeat("m", 1<<20)}
	if _, err := appendCommand(nil, huge); err == nil {
		t.Error("a command that would sink its array was let in")
	}
}

func TestAnswersInAnySpelling(t *testing.T) {
	want := accept([]events.Command{{Game: 1, N: 1}, {Game: 2, N: 1}})
	want[0].Anchor = want[1].Entry
	compact, _ := json.Marshal(want)
	if _, ok := cutAnswers(compact, 2); !ok {
		t.Error("the ledger's own spelling misses the fast way")
	}
	for _, body := range []string{string(compact), strings.ReplaceAll(string(compact), ",", ", ")} {
		if got, err := decodeAnswers([]byte(body), 2); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %+v, %v", body, got, err)
		}
	}
	for _, body := range []string{"", "}]", "[]", "[{},{}]", "<html>", string(compact[:len(compact)-1])} {
		if _, err := decodeAnswers([]byte(body), 2); err == nil {
			t.Errorf("took %q for two answers", body)
		}
	}
}
