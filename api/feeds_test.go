package api_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"sync"
	"testing"

	"github.com/nats-io/nats.go"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/internal/testenv"
)

// play logs the rolls of two games in turn, in arrays of many sizes, and ends both.
func play(g *server, games [2]int64, last int) {
	random := rand.New(rand.NewPCG(1, 2))
	for n := 2; n <= last; {
		to := min(n+random.IntN(40), last)
		g.ask("commands", rolls(games[0], n, to))
		g.ask("commands", rolls(games[1], n, to))
		n = to + 1
	}
	g.abort(games[0])
	g.abort(games[1])
}

// follows reports whether e comes right after before, in the log or else in a game.
func follows(before, e *events.Entry, wholeLog bool) bool {
	if wholeLog {
		return e.Follows(before) == nil
	}
	return before == nil && e.Kind == events.KindSeal || before != nil && e.Last == before.Hash
}

func TestFeedsResumeWithNoGapAndNoRepeat(t *testing.T) {
	t.Parallel()
	s := start(t)
	g := s.overNATS("site")
	games := [2]int64{g.rolling(), g.rolling()}
	var readers sync.WaitGroup
	for path, wholeLog := range map[string]bool{"/v1/events?from=0": true, fmt.Sprintf("/v1/games/%d/events", games[1]): false} {
		readers.Go(func() {
			random := rand.New(rand.NewPCG(3, 4))
			var held *events.Entry
			for feed := s.follow(path); held == nil || held.Kind != events.KindReveal || held.Game != games[1]; {
				e := feed.next()
				if e == nil || !follows(held, e, wholeLog) {
					t.Errorf("%s: %+v does not follow %+v", path, e, held)
					return
				}
				if held = e; random.IntN(50) == 0 && e.Kind != events.KindReveal {
					feed.Close()
					feed = s.follow(path, "Last-Event-ID", strconv.FormatInt(held.I, 10))
				}
			}
		})
	}
	play(g, games, 600)
	readers.Wait()
}

func TestAFeedStartsAndEndsWhereItIsAsked(t *testing.T) {
	t.Parallel()
	s := start(t)
	g := s.overHTTP("site")
	game := g.rolling()
	next := s.Ledger.Archive().Size()
	path := fmt.Sprintf("/v1/games/%d/events", game)
	ofLog, ofGame := s.follow(fmt.Sprint("/v1/events?from=", next)), s.follow(fmt.Sprint(path, "?after=", next-1))
	other, reveal := g.seal(""), g.abort(game)
	if e := ofLog.next(); e.I != other {
		t.Errorf("the log's feed starts at %d, not %d", e.I, other)
	}
	if e := ofGame.next(); e.I != reveal.I || ofGame.next() != nil {
		t.Errorf("the game's feed gives %d, and should give only the reveal, %d", e.I, reveal.I)
	}
	if r := s.get(path, "Last-Event-ID", fmt.Sprint(reveal.I)); r.status != http.StatusNoContent {
		t.Errorf("resumed past its end: %d", r.status)
	}
	s.Restart()
	if e := s.follow("/v1/events", "Last-Event-ID", fmt.Sprint(other)).next(); e.I != reveal.I {
		t.Errorf("after a restart the feed resumes at %d, not %d", e.I, reveal.I)
	}
}

// The reader joins in the middle of play, as docs/api.md tells it to.
func TestNATSFeedsResumeWithNoGap(t *testing.T) {
	t.Parallel()
	s := start(t)
	g := s.overHTTP("site")
	games := [2]int64{g.rolling(), g.rolling()}
	g.ask("commands", rolls(games[1], 2, 20))
	var playing sync.WaitGroup
	defer playing.Wait()
	reader := s.overNATS("reader")
	playing.Go(func() { play(g, games, 400) })

	type source struct {
		path     string
		wholeLog bool
		live     *nats.Subscription
		past     []*events.Entry
	}
	sources := map[string]*source{
		"rollbook.log": {path: "/v1/entries", wholeLog: true},
		fmt.Sprint("rollbook.games.site.", games[1]): {path: fmt.Sprint("/v1/games/", games[1])},
	}
	for subject, from := range sources {
		from.live = testenv.Must(reader.conn.SubscribeSync(subject))
		from.past = decode[gameView](t, reader.ask("read", from.path)).Entries
	}
	for subject, from := range sources {
		held := from.past[len(from.past)-1]
		for newest := int64(-1); held.Kind != events.KindReveal || held.Game != games[1]; {
			e := testenv.Must(events.Parse(testenv.Must(from.live.NextMsg(patience)).Data))
			if e.I <= newest || e.I > held.I && !follows(held, e, from.wholeLog) {
				t.Fatalf("%s: entry %d comes after %d, to a reader who holds %d", subject, e.I, newest, held.I)
			}
			if newest = e.I; e.I > held.I {
				held = e
			}
		}
	}
}
