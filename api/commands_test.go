package api_test

import (
	"bytes"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/rollbook/rollbook/api"
	"github.com/rollbook/rollbook/api/stack"
	"github.com/rollbook/rollbook/api/stack/stacktest"
	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger"
)

func TestEveryRefusalHasItsCode(t *testing.T) {
	t.Parallel()
	s := start(t)
	others := s.overHTTP("other").rolling()
	onBoth(t, s, func(t *testing.T, g *server) {
		seed := strings.Repeat("01", 32)
		commitment := fmt.Sprintf(`,"commitment":"%x"`, sha256.Sum256(bytes.Repeat([]byte{1}, 32)))
		key := ed25519.NewKeyFromSeed(make([]byte, 32)).Public()
		rolling, ended := g.rolling(), g.seal("")
		g.abort(ended)
		held := g.seal(`,"scheme":"live","first":0` + commitment)
		g.log("%s", contribution(held, 1, 0))
		signed := g.seal(fmt.Sprintf(`,"keys":["%x",""]`, key))
		moving := g.seal(`,"scheme":"live","first":0`)
		g.log("%s", contribution(moving, 1, 0))
		g.roll(moving, 1)
		seal := func(more string) string {
			return `{"kind":"seal","match":"x","number":1,"players":["a","b"]` + more + `}`
		}
		roll := func(dice, seed string) string {
			return fmt.Sprintf(`{"kind":"roll","game":%d,"n":1,"dice":%s,"seed":"%s","next":"%064x"}`, held, dice, seed, 7)
		}
		// The values and the match are fixed, and so are this game's true dice.
		wrongDice := roll("[6,6]", seed)

		for _, c := range []struct {
			body   string
			code   events.Code
			status int
			says   string
		}{
			{``, "invalid", 400, "JSON object"},
			{`{"kind":"roll"`, "invalid", 400, "not JSON"},
			{`{"kind":"anchor","game":1}`, "invalid", 400, "expected seal"},
			{seal(`,"schema":"live"`), "invalid", 400, `"schema"`},
			{seal(`,"ttl":"1h"`), "invalid", 400, "ttl: expected"},
			{seal(`,"ttl":1`), "invalid", 400, "ttl"},
			{seal(`,"server":"other"`), "invalid", 400, "the ledger fills this in"},
			{strings.Repeat("[", 100_000), "invalid", 400, "depth"},
			{fmt.Sprintf(`{"kind":"roll","game":%d,"n":2}`, others), "forbidden", 403, "server"},
			{`{"kind":"roll","game":999999,"n":1}`, "unknown-game", 404, "999999"},
			{`{"kind":"seal","match":"m1","number":1,"players":["x","y"]}`, "conflict", 409, ""},
			{rolls(rolling, 2, events.MaxCommands+2), "too-large", 413, "1000"},
			{seal(`,"variant":"` + strings.Repeat("x", events.MaxCommandSize) + `"`), "too-large", 413, ""},
			{"[" + strings.Repeat(" ", api.MaxBody) + "]", "too-large", 413, "2 MiB"},
			{seal(`,"length":3`), "seal", 422, "score"},
			{seal(commitment), "reuse", 422, "commitment"},
			{fmt.Sprintf(`{"kind":"roll","game":%d,"n":5}`, rolling), "order", 422, "2"},
			{contribution(ended, 1, 0), "orphan", 422, ""},
			{contribution(signed, 1, 0), "signature", 422, "sig"},
			{roll("[1,2]", strings.Repeat("02", 32)), "commitment", 422, "committed to"},
			{wrongDice, "dice", 422, "6-6"},
			{fmt.Sprintf(`{"kind":"move","game":%d,"n":1,"play":[]}`, moving), "rules", 422, ""},
		} {
			size := s.Ledger.Archive().Size()
			got := decode[events.Refusal](t, g.ask("commands", c.body))
			if got.Code != c.code || got.Status != c.status || got.Detail == "" || !strings.Contains(got.Detail, c.says) {
				t.Errorf("%.100s: got %+v, expected %d %s that says %q", c.body, got, c.status, c.code, c.says)
			}
			if s.Ledger.Archive().Size() != size {
				t.Errorf("%.100s was logged", c.body)
			}
		}
	})
}

func TestRefusalsThatPass(t *testing.T) {
	t.Parallel()
	s := start(t, func(o *stack.Options) { o.Limits.OpenGames, o.Lead = 1, 100*patience })
	var asking sync.WaitGroup
	defer asking.Wait()
	for _, g := range []*server{s.overHTTP("http"), s.overNATS("nats")} {
		game := g.seal(`,"house":1`)
		g.log("%s", contribution(game, 1, 0))
		for body, code := range map[string]events.Code{
			fmt.Sprintf(`{"kind":"roll","game":%d,"n":1}`, game):         "anchor-pending",
			`{"kind":"seal","match":"x","number":1,"players":["a","b"]}`: "overloaded",
		} {
			asking.Go(func() {
				if got := decode[events.Refusal](t, g.ask("commands", body)); got.Code != code || got.RetryAfter == 0 {
					t.Errorf("%s: got %+v, expected %s", body, got, code)
				}
			})
		}
	}
}

func TestOnlyATokenLetsIn(t *testing.T) {
	t.Parallel()
	s := start(t)
	token := s.Token("site")
	for header, status := range map[string]int{
		"": 401, token: 401, "Basic " + token: 401, "Bearer": 401, "Bearer " + token[:len(token)-1]: 401,
		"Bearer " + token: 200, "bearer  " + token: 200,
	} {
		r := s.do(http.MethodPost, "/v1/events", strings.NewReader("[]"), "Authorization", header)
		if r.status != status || status == 401 && (codeOf(t, r.body) != "unauthorized" || r.header.Get("WWW-Authenticate") == "") {
			t.Errorf("%q: %d %s", header, r.status, r.body)
		}
	}
}

func TestAnArrayGetsOneAnswerForEachCommand(t *testing.T) {
	t.Parallel()
	onBoth(t, start(t), func(t *testing.T, g *server) {
		first, second := g.seal(`,"house":1`), g.rolling()
		g.log("%s", contribution(first, 1, 0))
		body := g.send(`[{"kind":"roll","game":%[1]d,"n":1}, {"kind":"roll","game":%[2]d,"n":3}, 7,
			{"kind":"roll","game":%[2]d,"n":2}, {"kind":"reveal","game":%[1]d,"end":"abort"}]`, first, second)
		answers := decode[[]events.Answer](t, body)
		var got []string
		for _, a := range answers {
			switch {
			case a.Error != nil:
				got = append(got, string(a.Error.Code))
			case a.Anchor != nil:
				got = append(got, fmt.Sprint(a.Anchor.Kind, "+", a.Entry.Kind))
			default:
				got = append(got, string(a.Entry.Kind))
			}
		}
		if want := "[anchor+roll order invalid skipped reveal]"; fmt.Sprint(got) != want {
			t.Errorf("got %v, expected %s", got, want)
		}
		var tagged bytes.Buffer
		encoder := json.NewEncoder(&tagged)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(answers); err != nil || string(body)+"\n" != tagged.String() {
			t.Errorf("the answer is not spelled as events.Answer is:\n%s\n%s", body, &tagged)
		}
		if repeats := decode[[]events.Answer](t, g.send(`[%[1]s,%[1]s,%[1]s]`, contribution(first, 1, 0))); repeats[2].Entry.I != repeats[0].Entry.I {
			t.Errorf("one command three times: %+v", repeats)
		}
		if empty := g.send("[]"); string(empty) != "[]" {
			t.Errorf("no commands: %s", empty)
		}
	})
}

func TestABodyMayComeAsFilesAreSaved(t *testing.T) {
	t.Parallel()
	g := start(t).overHTTP("site")
	clean := `{"kind":"seal","match":"m","number":1,"players":["Аня","bob"]}`
	want := g.ask("commands", clean)
	for name, body := range map[string]string{
		"byte order mark": "\ufeff" + clean + "\r\n",
		"UTF-16":          testenv.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)),
		"blank lines":     strings.Repeat("\r\n", 5000) + clean,
	} {
		// A reader of no known length is sent in chunks.
		chunked := g.do(http.MethodPost, "/v1/events", iotest.HalfReader(strings.NewReader(body)), "Authorization", "Bearer "+g.token)
		if got := g.ask("commands", body); !bytes.Equal(got, want) || !bytes.Equal(chunked.body, want) {
			t.Errorf("%s: %s, and in chunks %s", name, got, chunked.body)
		}
	}
}

func TestAServerChoosesAndLooksUpItsPseudonyms(t *testing.T) {
	t.Parallel()
	s := start(t)
	stable := map[string]bool{}
	onBoth(t, s, func(t *testing.T, g *server) {
		for number, choice := range []ledger.Pseudonyms{ledger.PseudonymsStable, ledger.PseudonymsPerMatch, ledger.PseudonymsNone} {
			g.TokenWith(g.name, choice)
			var logged [2]string
			for i, match := range []string{"a", "b"} {
				logged[i] = g.log(`{"kind":"seal","match":%q,"number":%d,"players":["ann","bob"]}`, match, number+1).Seal.Players[0]
				found := decode[struct{ Pseudonym string }](t, g.ask("pseudonyms", fmt.Sprintf(`{"player":"ann","match":%q}`, match)))
				if found.Pseudonym != logged[i] {
					t.Errorf("%s: the look-up gives %q, and the log has %q", choice, found.Pseudonym, logged[i])
				}
			}
			perMatch := choice == ledger.PseudonymsPerMatch
			if (logged[0] == "ann") != (choice == ledger.PseudonymsNone) || (logged[0] != logged[1]) != perMatch {
				t.Errorf("%s: ann is logged as %v", choice, logged)
			}
			if refused := codeOf(t, g.ask("pseudonyms", `{"player":"ann"}`)) == "invalid"; refused != perMatch {
				t.Errorf("%s: a look-up with no match is refused: %v", choice, refused)
			}
			if choice == ledger.PseudonymsStable {
				stable[logged[0]] = true
			}
		}
		if code := codeOf(t, g.ask("pseudonyms", `{"player":"ann","server":"other"}`)); code != "invalid" {
			t.Errorf("a look-up in another's name: %q", code)
		}
	})
	if len(stable) != 2 {
		t.Errorf("two servers have the same pseudonym for ann: %v", stable)
	}
}

func TestAStopAnswersWhatWaits(t *testing.T) {
	t.Parallel()
	s := &site{t: t, Stack: stacktest.Start(t, stacktest.Options{Configure: func(_ *stacktest.Stack, o *stack.Options) { o.Lead = 100 * patience }})}
	s.doc = loadDocument(t, s.URL)
	waiting := make(chan events.Code)
	for _, g := range []*server{s.overHTTP("http"), s.overNATS("nats")} {
		game := g.seal(`,"house":1`)
		g.log("%s", contribution(game, 1, 0))
		go func() {
			waiting <- codeOf(t, g.askOnce("commands", fmt.Sprintf(`{"kind":"roll","game":%d,"n":1}`, game)))
		}()
	}
	feed := s.follow("/v1/events?from=5")
	s.await("rollbook_api_request_bytes", func(held float64) bool { return held > 20_000 })
	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		if code := <-waiting; code != "unavailable" && code != "anchor-pending" {
			t.Errorf("a roll that waited got %q, and was not told to come again", code)
		}
	}
	if e := feed.next(); e != nil || feed.lines.Err() != nil {
		t.Errorf("the feed did not end cleanly: %v, %v", e, feed.lines.Err())
	}
}
