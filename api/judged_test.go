package api_test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"testing"

	"github.com/rollbook/rollbook/api"
	"github.com/rollbook/rollbook/api/pages"
	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/archive"
	"github.com/rollbook/rollbook/ledger/logtest"
	"github.com/rollbook/rollbook/ledger/tiles"
)

// A replay serves a log that grows only when a test says so.
type replay struct {
	*logtest.Log
	t       testing.TB
	entries []*events.Entry
	archive *archive.Archive
	api     *api.API
}

// replayOf starts with the genesis alone.
func replayOf(t testing.TB, l *logtest.Log) *replay {
	r := &replay{Log: l, t: t}
	tree := testenv.Must(tiles.Open(l.Dir)).Tree(l.Checkpoint.Tree())
	for n := int64(0); n*tiles.Width < l.Checkpoint.Size; n++ {
		for _, raw := range testenv.Must(tree.Bundle(t.Context(), n)) {
			r.entries = append(r.entries, testenv.Must(events.Parse(raw)))
		}
	}
	r.archive = testenv.Must(archive.Open(t.Context(), archive.Config{LogDir: t.TempDir(), IndexDir: t.TempDir()}, trust.Checkpoint{}))
	t.Cleanup(func() { _ = r.archive.Close() })
	r.growTo(1)
	r.api = r.newAPI()
	return r
}

func (r *replay) newAPI() *api.API {
	return testenv.Must(api.New(api.Config{Archive: r.archive, Trust: r.Trust, Pages: pages.New(pages.Config{Archive: r.archive, Trust: r.Trust})}))
}

func (r *replay) growTo(size int) { r.archive.Append(r.entries[r.archive.Size():size]) }

// sign returns the checkpoint of the entries so far.
func (r *replay) sign() trust.Checkpoint {
	tree := testenv.Must(r.archive.Flush(r.t.Context(), r.archive.Size()))
	return testenv.Must(trust.Sign(r.Signer, tree.N, events.Hash(tree.Hash)))
}

func (r *replay) publish(cosigned bool) {
	c := r.sign()
	if cosigned {
		c = c.With(r.Witness.Cosign(c, r.archive.Newest().T/1000))
	}
	// Told of a quorum either way, the archive does not wait for one.
	if err := r.archive.Publish(r.t.Context(), c, true); err != nil {
		r.t.Fatal(err)
	}
}

func read(t testing.TB, h http.Handler, format string, args ...any) []byte {
	t.Helper()
	answer := httptest.NewRecorder()
	h.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, fmt.Sprintf(format, args...), nil))
	if answer.Code != http.StatusOK {
		t.Fatalf("%s: %d %.300s", fmt.Sprintf(format, args...), answer.Code, answer.Body)
	}
	return answer.Body.Bytes()
}

// poll asks for what game 1 has past an index, as a client does.
func (r *replay) poll(after int) gameView {
	r.t.Helper()
	return decode[gameView](r.t, read(r.t, r.api, "/v1/games/1?wait=0&after=%d", after))
}

// signedGame is a log of one game, with a signature for each roll.
func signedGame(rolls int) logtest.Config {
	return logtest.Config{Games: 1, Schemes: []events.Scheme{events.SchemeLive}, Rules: events.RulesDice, Rolls: rolls, Signed: true}
}

// Allocations stand for work: judging a game makes at least one for each signature.
func TestAPollCostsNoMoreInALongGame(t *testing.T) {
	costs := func(rolls int, witnessed bool) map[string]float64 {
		c := signedGame(rolls)
		c.Witnessed = witnessed
		r := replayOf(t, logtest.Build(t, c))
		size := len(r.entries) - 20
		r.growTo(size)
		r.poll(0)
		costs := map[string]float64{
			"nothing new": testing.AllocsPerRun(10, func() { r.poll(size - 1) }),
			"one entry":   testing.AllocsPerRun(10, func() { size++; r.growTo(size); r.poll(size - 2) }),
		}
		r.growTo(len(r.entries))
		r.publish(true)
		costs["after the end"] = testing.AllocsPerRun(10, func() { r.poll(len(r.entries)) })
		return costs
	}
	for _, witnessed := range []bool{false, true} {
		short, long := costs(20, witnessed), costs(1000, witnessed)
		for poll := range short {
			if long[poll] > 2*short[poll] {
				t.Errorf("%s, witnessed %t: %v allocations after 20 rolls, and %v after 1,000", poll, witnessed, short[poll], long[poll])
			}
		}
	}
}

func TestAGameThatIsFollowedIsJudgedAsIfReadOnce(t *testing.T) {
	t.Parallel()
	var used events.Opt[events.Commitment]
	for fault, cheat := range map[string]func(*events.Entry){
		"": nil,
		"signature": func(e *events.Entry) {
			if e.Sig != nil && e.N == 3 {
				e.Sig[0] ^= 1
			}
		},
		"beacon": func(e *events.Entry) {
			if e.Kind == events.KindAnchor {
				e.Signature[5] ^= 1
			}
		},
		"dice": func(e *events.Entry) {
			if e.Kind == events.KindRoll && e.N == 3 {
				e.Dice[0] = e.Dice[0]%6 + 1
			}
		},
		"reuse": func(e *events.Entry) {
			if e.Next.Set && e.N == 1 {
				used = e.Next
			} else if e.Next.Set && e.N == 3 {
				e.Next = used
			}
		},
	} {
		l := logtest.Build(t, logtest.Config{Games: 3, AtOnce: 1, Rules: events.RulesDice, Rolls: 5, Signed: true, Cheat: cheat})
		if l.Grow(4) != nil || l.Lapse() != nil {
			t.Fatal("the log cannot be written")
		}
		r, seen := replayOf(t, l), map[string]bool{}
		seldom := r.newAPI()
		for i, e := range r.entries[1:] {
			r.growTo(i + 2)
			id, _ := e.GameID()
			want := read(t, r.newAPI(), "/v1/games/%d", id)
			followers := []*api.API{r.api, seldom}
			if i%4 != 0 {
				followers = followers[:1]
			}
			for _, follower := range followers {
				if got := read(t, follower, "/v1/games/%d", id); !bytes.Equal(got, want) {
					t.Fatalf("%q, entry %d: %.500s, expected %.500s", fault, e.I, got, want)
				}
			}
			view := decode[gameView](t, want)
			seen[view.Fault], seen[view.Verdict] = true, true
		}
		if !seen[fault] || fault == "" && (!seen["withheld"] || !seen["verified"]) {
			t.Errorf("%q: the games showed only %v", fault, seen)
		}
	}
}

func TestAFinishedGameRisesWithWhatWitnessesSend(t *testing.T) {
	t.Parallel()
	l := logtest.Build(t, logtest.Config{Games: 1, Schemes: []events.Scheme{events.SchemeSealed}, Rules: events.RulesDice, Rolls: 3, Signed: true})
	l.Trust.Policy = testenv.Must(trust.ParsePolicy(fmt.Appendf(nil, "log %s\nwitness w %s\nquorum w\n", l.Genesis.Genesis.Key, l.Witness.Key())))
	r := replayOf(t, l)
	expect := func(verdict, grade string) {
		t.Helper()
		for range 2 {
			if view := r.poll(0); view.Verdict != verdict || view.Precedence != grade {
				t.Fatalf("the game is %s and %s, expected %s and %s", view.Verdict, view.Precedence, verdict, grade)
			}
		}
	}
	named := slices.IndexFunc(r.entries, func(e *events.Entry) bool { return e.Round != 0 })
	r.growTo(named + 1)
	timely := r.sign()
	timely = timely.With(r.Witness.Cosign(timely, r.entries[named].T/1000))
	expect("open", "asserted")

	r.growTo(len(r.entries))
	r.publish(false)
	expect("unproven", "asserted")
	r.publish(true)
	expect("verified", "signed")

	last := r.archive.Newest()
	late := &events.Entry{Stamp: events.Stamp{I: last.I + 1, T: last.T, Prev: last.Hash}, Kind: events.KindWitness, Checkpoint: timely.Note}
	testenv.Must(late.Spell(nil))
	r.archive.Append([]*events.Entry{late})
	r.publish(true)
	expect("verified", "proven")
}

func TestReadersOfAGrowingGameGetTheStateOfTheirEntries(t *testing.T) {
	t.Parallel()
	r := replayOf(t, logtest.Build(t, signedGame(100)))
	r.growTo(2)
	const readers = 4
	answers := make(chan []byte)
	for size := 3; size <= len(r.entries); size++ {
		for range readers {
			go func() {
				answer := httptest.NewRecorder()
				r.api.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, fmt.Sprint("/v1/games/1?after=", size-3), nil))
				answers <- answer.Body.Bytes()
			}()
		}
		runtime.Gosched()
		r.growTo(size)
		for range readers {
			view := decode[gameView](t, <-answers)
			if len(view.Entries) == 0 || view.Entries[len(view.Entries)-1].I != view.State.Last || view.Fault != "" {
				t.Errorf("at size %d: %+v", size, view)
			}
		}
	}
}

// BenchmarkPoll times a poll of a signed game that has nothing new, and following one from its seal to its reveal.
func BenchmarkPoll(b *testing.B) {
	for _, rolls := range []int{100, events.MaxRolls} {
		b.Run(fmt.Sprint("idle/rolls=", rolls), func(b *testing.B) {
			r := replayOf(b, logtest.Build(b, signedGame(rolls)))
			r.growTo(len(r.entries) - 1)
			r.poll(len(r.entries))
			for b.Loop() {
				r.poll(len(r.entries))
			}
		})
	}
	for _, rolls := range []int{50, 200} {
		b.Run(fmt.Sprint("follow/rolls=", rolls), func(b *testing.B) {
			r := replayOf(b, logtest.Build(b, signedGame(rolls)))
			for b.Loop() {
				b.StopTimer()
				r = replayOf(b, r.Log)
				b.StartTimer()
				for size := 2; size <= len(r.entries); size++ {
					r.growTo(size)
					r.poll(size - 2)
				}
			}
		})
	}
}
