package pages_test

import (
	"bytes"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/logtest"
)

// recomputed returns the dice in the page's right-hand column, as in "6-5".
func (b *tab) recomputed() []string {
	return eval[[]string](b, `$$(".roll .sign + .dice").map(d => d.textContent.trim().replace(" ", "-"))`)
}

func TestGamePage(t *testing.T) {
	s := newSite(t, logtest.Build(t, logtest.Config{Games: 3, Signed: true, Witnessed: true}), nil)
	b := newTab(t)
	for k, grade := range []string{"proven", "signed", "proven"} { // sealed, live, correspondence
		b.open(s.URL, "/games/", s.Games[k])
		b.expect(outcome{"verified", grade, ""})
		if got, want := b.recomputed(), s.rolls(s.Games[k]); !slices.Equal(got, want) {
			t.Errorf("game %d: recomputed %v, but the log has %v", s.Games[k], got, want)
		}
	}
	b.says("#verdict", "The dice check out", " won ", "Whether each move was legal is not checked")
	b.says("#steps", "Sealed", "Both contributed", "Anchored", "Played", "Revealed", "Binding")

	b.press(`.roll[data-n="3"] summary`, kb.Enter)
	b.await(`$(".inside")`)
	b.says(".inside", "Commitment", "Seed", "value, signed by the player", "roll 3, counter 0", "Divided by 6")
	dice := eval[string](b, `$$(".inside mark").map(m => parseInt(m.textContent, 16) %% 6 + 1).join("-")`)
	if want := s.rolls(s.Games[2])[2]; dice != want {
		t.Errorf("the marked bytes give %s, and the roll is %s", dice, want)
	}

	b.press("#replay input", kb.Home)
	b.says("#replay", "The starting position", "White 167, Black 167")
	b.press(`#replay [title="One step forward"]`, kb.Enter)
	if pips := b.text("#replay output + p"); strings.Count(pips, "167") != 1 {
		t.Errorf("after the first move: %s", pips)
	}
}

func TestFailedGamePointsAtTheRoll(t *testing.T) {
	s := newSite(t, logtest.Build(t, logtest.Config{Games: 2, Rules: events.RulesDice, Cheat: func(e *events.Entry) {
		if e.Kind == events.KindRoll && e.N == 7 {
			e.Dice[0] = e.Dice[0]%6 + 1
		}
	}}), nil)
	b := newTab(t)
	for _, game := range s.Games { // sealed, live
		b.open(s.URL, "/games/", game)
		b.expect(outcome{"failed", "asserted", "dice"})
		b.says("#verdict", "This game fails the check", "own key has signed this", "Show roll 7")
		b.press("#verdict a", kb.Enter)
		b.await(`$(".inside")`)
		got := eval[string](b, `[$(":target").parentNode, ...$$(".roll.differs")].map(roll => roll.dataset.n).join()`)
		if got != "7,7" {
			t.Errorf("the link's target and the rolls that differ are %s", got)
		}
	}
}

// A rewriter changes each piece of an answer, and keeps its length.
type rewriter struct {
	http.ResponseWriter
	change func([]byte) []byte
}

func (w rewriter) Write(p []byte) (int, error) { return w.ResponseWriter.Write(w.change(p)) }
func (w rewriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

var firstDie = regexp.MustCompile(`"dice":\[\d`)

// otherDice changes the rolls in the answers whose path has a suffix.
func otherDice(suffix string) meddler {
	return func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if strings.HasSuffix(r.URL.Path, suffix) {
			r.Header.Del("Accept-Encoding")
			w = rewriter{w, func(p []byte) []byte {
				return firstDie.ReplaceAllFunc(p, func(field []byte) []byte {
					field = bytes.Clone(field)
					field[len(field)-1] = '1' + (field[len(field)-1]-'0')%6
					return field
				})
			}}
		}
		server.ServeHTTP(w, r)
	}
}

// otherRecord answers a request for a record with the one at a path of another handler.
func otherRecord(other http.Handler, path string) meddler {
	return func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/record") {
			r.URL.Path = path
			if other != nil {
				server = other
			}
		}
		server.ServeHTTP(w, r)
	}
}

func TestPageDoesNotTakeTheServersWord(t *testing.T) {
	config := logtest.Config{Games: 2, Rules: events.RulesDice, Rolls: 5}
	s := newSite(t, logtest.Build(t, config), nil)
	config.Seed++
	other := newSite(t, logtest.Build(t, config), nil)
	b := newTab(t)
	b.open(s.URL, "/games/1")
	b.expect(outcome{"verified", "asserted", ""})

	for _, c := range []struct {
		meddler
		fault string
	}{
		{otherDice("/record"), "proof"},
		{otherRecord(nil, fmt.Sprintf("/v1/games/%d/record", s.Games[1])), "proof"},
		{otherRecord(other.server.Config.Handler, "/v1/games/1/record"), "checkpoint"},
	} {
		s.meddle(c.meddler)
		b.open(s.URL, "/games/1")
		b.expect(outcome{"failed", "asserted", c.fault})
		b.says("#verdict", "This copy fails the check")
		if shown := b.text("#report"); shown != "" {
			t.Errorf("a copy that is not true is shown: %.100s", shown)
		}
	}
}

// openGame opens the page of a game that has had a few rolls.
func openGame(t *testing.T, scheme events.Scheme, m meddler) (*site, *tab) {
	log, err := logtest.New(t.TempDir(), logtest.Config{AtOnce: 1, Schemes: []events.Scheme{scheme}, Rules: events.RulesDice, Rolls: 20})
	testenv.Check(t, err)
	testenv.Check(t, log.Grow(10))
	s, b := newSite(t, log, nil), newTab(t)
	if m != nil {
		s.meddle(m)
	}
	b.open(s.URL, "/games/1")
	b.expect(outcome{"open", "asserted", ""})
	return s, b
}

func TestOpenGameIsFollowed(t *testing.T) {
	for scheme, class := range map[events.Scheme]string{events.SchemeSealed: "unchecked", events.SchemeCorrespondence: "same"} {
		s, b := openGame(t, scheme, nil)
		b.press(".roll summary", kb.Enter)
		testenv.Check(t, s.Grow(9))
		s.catchUp()
		b.await(`$$(".roll.%s").length === %d`, class, len(s.rolls(1)))
		b.expect(outcome{"open", "asserted", ""})
		if !eval[bool](b, `$(".roll").open && $(".roll").contains(document.activeElement)`) {
			t.Error("new rolls have lost the reader's place")
		}

		testenv.Check(t, s.Play(0, 0))
		s.catchUp()
		b.await(`$("#verdict").dataset.verdict === "verified"`)
		if got, want := b.recomputed(), s.rolls(1); !slices.Equal(got, want) {
			t.Errorf("%s: recomputed %v, but the log has %v", scheme, got, want)
		}
	}
}

func TestLapseIsFollowed(t *testing.T) {
	s, b := openGame(t, events.SchemeLive, nil)
	testenv.Check(t, s.Lapse())
	s.catchUp()
	b.await(`$("#verdict").dataset.verdict === "withheld"`)
}

func TestAlteredFeedFails(t *testing.T) {
	// Under sealed only the next entry's last shows the change, and under live the roll's own seed does.
	for scheme, fault := range map[events.Scheme]string{events.SchemeSealed: "link", events.SchemeLive: "dice"} {
		s, b := openGame(t, scheme, otherDice("/events"))
		testenv.Check(t, s.Grow(6))
		s.catchUp()
		b.await(`$("#verdict").dataset.verdict === "failed"`)
		if got := b.outcome().Fault; got != fault && got != "proof" {
			t.Errorf("%s: the fault is %s", scheme, got)
		}
		b.says("#verdict", "This copy fails the check")
	}
}

// An entry from the feed may claim the index of one that the log has signed.
func TestFeedCannotFrameTheLog(t *testing.T) {
	s, b := openGame(t, events.SchemeLive, nil)
	s.meddle(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if !strings.HasSuffix(r.URL.Path, "/events") {
			server.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprintf(w, `data: {"i":2,"t":0,"prev":"%s","kind":"lapse","game":1,"last":"%[1]s"}`+"\n\n", events.Hash{})
	})
	b.open(s.URL, "/games/1")
	b.await(`$("#verdict").dataset.fault === "link"`)
	b.says("#verdict", "This copy fails the check")
}

func TestPageOutlastsAServerThatIsAway(t *testing.T) {
	s, b := newSite(t, logtest.Build(t, logtest.Config{Games: 1}), nil), newTab(t)
	var back atomic.Bool
	s.meddle(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if strings.HasPrefix(r.URL.Path, "/v1/") && !back.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		server.ServeHTTP(w, r)
	})
	b.open(s.URL, "/games/1")
	b.expect(outcome{Verdict: "unreadable"})
	back.Store(true)
	b.await(`$("#verdict").dataset.verdict === "verified"`)
}

func TestNoVerdictWithoutWebCrypto(t *testing.T) {
	s, b := newSite(t, logtest.Build(t, logtest.Config{Games: 1}), nil), newTab(t)
	for _, path := range []string{"/verify.html", "/games/1"} {
		b.open(strings.Replace(s.URL, "127.0.0.1", insecureHost, 1), path)
		b.expect(outcome{Verdict: "unreadable"})
		b.says("#verdict", "plain HTTP")
	}
	b.says("#report", "As logged, not checked")
}

// BenchmarkGamePage times a game's page from the start of its navigation to its verdict, by the
// browser's own clock, with the CPU slowed four times as on a phone. Each game is signed and
// witnessed, and each anchor has a round of its own.
func BenchmarkGamePage(b *testing.B) {
	for _, c := range []struct {
		scheme events.Scheme
		rolls  int
	}{{events.SchemeSealed, 60}, {events.SchemeLive, 60}, {events.SchemeCorrespondence, 60}, {events.SchemeCorrespondence, 200}} {
		b.Run(fmt.Sprintf("%s/%d-rolls", c.scheme, c.rolls), func(b *testing.B) {
			s := newSite(b, logtest.Build(b, logtest.Config{
				Games: 1, Schemes: []events.Scheme{c.scheme}, Rules: events.RulesDice, Rolls: c.rolls,
				Signed: true, Witnessed: true, OwnRounds: true,
			}), nil)
			page := newTab(b)
			_, err := chromedp.Call(page.ctx, emulation.SetCPUThrottlingRate, emulation.SetCPUThrottlingRateParams{Rate: 4})
			testenv.Check(b, err)
			_, err = chromedp.Call(page.ctx, cdppage.AddScriptToEvaluateOnNewDocument, cdppage.AddScriptToEvaluateOnNewDocumentParams{
				Source: `new MutationObserver(() => window.judgedAt ??= performance.now())
					.observe(document, {subtree: true, attributeFilter: ["data-verdict"]})`,
			})
			testenv.Check(b, err)
			var total float64
			for b.Loop() {
				page.open(s.URL, "/games/1")
				if got := page.outcome(); got.Verdict != "verified" {
					b.Fatalf("got %+v", got)
				}
				total += eval[float64](page, "judgedAt")
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(total/float64(b.N), "ms/verdict")
		})
	}
}
