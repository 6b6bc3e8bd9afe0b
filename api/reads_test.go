package api_test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/rollbook/rollbook/api"
	"github.com/rollbook/rollbook/api/stack"
	"github.com/rollbook/rollbook/api/stack/stacktest"
	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/archive"
	"github.com/rollbook/rollbook/ledger/logtest"
	"github.com/rollbook/rollbook/ledger/tiles"
)

// mirrorOf serves a finished log with no ledger behind it.
func mirrorOf(t *testing.T, l *logtest.Log) *site {
	note := testenv.Must(testenv.Must(tiles.Open(l.Dir)).Checkpoint(t.Context()))
	copied := testenv.Must(archive.Open(t.Context(), archive.Config{LogDir: l.Dir, IndexDir: t.TempDir()}, testenv.Must(trust.Peek(note))))
	t.Cleanup(func() { _ = copied.Close() })
	if err := copied.Publish(t.Context(), copied.Checkpoint(), true); err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(testenv.Must(api.New(api.Config{Archive: copied, Trust: l.Trust})))
	t.Cleanup(server.Close)
	return &site{&stacktest.Stack{Stack: &stack.Stack{URL: server.URL}}, t, loadDocument(t, server.URL)}
}

func TestAMirrorOnlyReads(t *testing.T) {
	t.Parallel()
	l := logtest.Build(t, logtest.Config{Games: 1, Schemes: []events.Scheme{events.SchemeSealed}, Witnessed: true})
	s := mirrorOf(t, l)
	if view := decode[gameView](t, s.get("/v1/games/1").body); view.Verdict != "verified" || view.Precedence != "proven" {
		t.Errorf("the game is %s and %s", view.Verdict, view.Precedence)
	}
	if r := s.do(http.MethodPost, "/v1/events", strings.NewReader("[]")); codeOf(t, r.body) != api.CodeMethodNotAllowed {
		t.Errorf("a command: %s", r.body)
	}
	if r := s.get("/readyz"); !bytes.Contains(r.body, []byte(`"role":"mirror"`)) {
		t.Errorf("/readyz: %s", r.body)
	}
}

func TestAGameCanBeReadAndWaitedFor(t *testing.T) {
	t.Parallel()
	s := start(t)
	onBoth(t, s, func(t *testing.T, g *server) {
		game := g.seal(`,"house":1`)
		read := func(query string) gameView {
			return decode[gameView](t, g.ask("read", fmt.Sprint("/v1/games/", game, query)))
		}
		if view := read(""); view.Verdict != "open" || len(view.Entries) != 1 || view.State.Next != "contribution" {
			t.Errorf("a new game: %+v", view)
		}
		if view := read(fmt.Sprint("?wait=1ms&after=", game)); view.Entries == nil || len(view.Entries) != 0 {
			t.Errorf("a wait that runs out: %+v", view)
		}
		named := g.log("%s", contribution(game, 1, 0))
		if view := read(fmt.Sprint("?wait=1h&after=", named.I)); len(view.Entries) != 1 || view.Entries[0].Kind != events.KindAnchor {
			t.Errorf("a wait for the anchor: %+v", view)
		}
		g.roll(game, 1)
		reveal := g.abort(game)
		if view := read(fmt.Sprint("?wait=30&after=", reveal.I)); view.Verdict != "verified" || view.End != "abort" || len(view.Entries) != 0 {
			t.Errorf("a finished game: %+v", view)
		}
		for _, path := range []string{"/v1/games/%d", "/v1/games/%d/record", "/v1/entries?from=%d"} {
			if body := g.ask("read", fmt.Sprintf(path, game)); !bytes.Contains(body, named.Raw) || !bytes.Contains(body, reveal.Raw) {
				t.Errorf("%s lacks the entries in their one spelling: %s", path, body)
			}
		}
		record := testenv.Must(verify.ParseRecord(g.ask("read", fmt.Sprint("/v1/games/", game, "/record"))))
		if result := verify.Check(record, s.Trust); result.Verdict != verify.Verified || !result.Pinned {
			t.Errorf("the record is %+v", result)
		}
	})
}

func TestEveryBadReadIsAProblem(t *testing.T) {
	t.Parallel()
	s := start(t)
	g := s.overNATS("site")
	g.rolling()
	for path, code := range map[string]events.Code{
		"/v1/nothing": "not-found", "/v1/games/1/nothing": "not-found", "/nothing": "not-found", "/log/tile/0/999": "not-found",
		"/v1/games/0": "unknown-game", "/v1/games/2": "unknown-game", "/v1/games/99?wait=15s": "unknown-game",
		"/v1/games/99/record": "unknown-game", "/v1/games/9223372036854775807": "unknown-game", "/v1/games/99/events": "unknown-game",
		"/v1/games/x": "invalid", "/v1/games/-1": "invalid", "/v1/games/1?wait=soon": "invalid", "/v1/games/1?wait=-1s": "invalid",
		"/v1/games/1?afer=1": "invalid", "/v1/entries?limit=1001": "invalid", "/v1/events?from=-1": "invalid",
		"/v1/games?verdict=fine": "invalid", "/v1/stats?by=luck": "invalid", "/v1/stats?since=yesterday": "invalid",
		"/v1/games": "unavailable", "/v1/stats": "unavailable", "/v1/matches/site/m1": "unavailable",
		"/v1/pseudonyms": "method-not-allowed",
	} {
		r := s.get(path)
		if got := codeOf(t, r.body); got != code {
			t.Errorf("%s: %s, expected %s", path, r.body, code)
		}
		if !strings.HasPrefix(path, "/v1/") || strings.Contains(path, "/events") {
			code = "invalid"
		}
		if body := g.ask("read", path); codeOf(t, body) != code {
			t.Errorf("%s over NATS: %s, expected %s", path, body, code)
		}
	}
	for _, path := range []string{"/v1/events", "/v1/genesis", "/log/checkpoint", "/"} {
		if r := s.do(http.MethodDelete, path, nil); codeOf(t, r.body) != api.CodeMethodNotAllowed || r.header.Get("Allow") == "" {
			t.Errorf("DELETE %s: %v %s", path, r.header, r.body)
		}
	}
	if r := s.get("/nothing", "Accept", "text/html"); r.status != 404 || !bytes.Contains(r.body, []byte("<html")) {
		t.Errorf("a browser gets no page: %d %.100s", r.status, r.body)
	}
	if r := s.do(http.MethodOptions, "/v1/events", nil); r.status != 204 || !strings.Contains(r.header.Get("Access-Control-Allow-Headers"), "Authorization") {
		t.Errorf("a preflight: %d %v", r.status, r.header)
	}
}
