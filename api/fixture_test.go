package api_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/rollbook/rollbook/api/stack"
	"github.com/rollbook/rollbook/api/stack/stacktest"
	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/internal/testenv"
)

// patience is long enough for a machine under heavy load.
const patience = time.Minute

// A site is a ledger under test. Each answer that passes through it is held against its OpenAPI document.
type site struct {
	*stacktest.Stack
	t   testing.TB
	doc *document
}

func start(t testing.TB, configure ...func(*stack.Options)) *site {
	s := &site{t: t, Stack: stacktest.Start(t, stacktest.Options{Speed: 20, Configure: func(_ *stacktest.Stack, o *stack.Options) {
		for _, change := range configure {
			change(o)
		}
	}})}
	s.doc = loadDocument(t, s.URL)
	return s
}

type response struct {
	status int
	header http.Header
	body   []byte
}

// open sends a request with headers in pairs of name and value, and leaves its body to be read.
func (s *site) open(method, path string, body io.Reader, headers ...string) *http.Response {
	r := testenv.Must(http.NewRequestWithContext(s.t.Context(), method, s.URL+path, body))
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	resp, err := http.DefaultClient.Do(r)
	if err != nil {
		panic(err)
	}
	return resp
}

func (s *site) do(method, path string, body io.Reader, headers ...string) response {
	s.t.Helper()
	resp := s.open(method, path, body, headers...)
	defer resp.Body.Close()
	r := response{resp.StatusCode, resp.Header, testenv.Must(io.ReadAll(resp.Body))}
	s.doc.checkAnswer(s.t, resp.Request, r)
	return r
}

func (s *site) get(path string, headers ...string) response {
	s.t.Helper()
	return s.do(http.MethodGet, path, nil, headers...)
}

func decode[T any](t testing.TB, body []byte) (v T) {
	t.Helper()
	if err := json.Unmarshal(body, &v); err != nil {
		t.Fatalf("%v in %.300s", err, body)
	}
	return v
}

func codeOf(t testing.TB, body []byte) events.Code {
	t.Helper()
	return decode[events.Refusal](t, body).Code
}

// A server is a game server on one transport.
type server struct {
	*site
	name, token string
	conn        *nats.Conn // nil over HTTP
	matches     int
}

func (s *site) overHTTP(name string) *server {
	return &server{site: s, name: name, token: s.Token(name)}
}

func (s *site) overNATS(name string, options ...nats.Option) *server {
	g := s.overHTTP(name)
	options = append(options, nats.Token(g.token), nats.CustomInboxPrefix("_INBOX."+name), nats.Timeout(patience))
	g.conn = testenv.Must(nats.Connect(s.NATSURL, options...))
	s.t.Cleanup(g.conn.Close)
	return g
}

// onBoth runs a test on one ledger as a server over HTTP, and as another over NATS.
func onBoth(t *testing.T, s *site, test func(*testing.T, *server)) {
	for name, connect := range map[string]func(*site, string) *server{
		"http": (*site).overHTTP,
		"nats": func(s *site, name string) *server { return s.overNATS(name) },
	} {
		t.Run(name, func(t *testing.T) { test(t, connect(&site{s.Stack, t, s.doc}, name)) })
	}
}

// ask sends commands again while the ledger is unavailable, as on a busy machine it may be for a moment.
func (g *server) ask(job, body string) (answer []byte) {
	g.t.Helper()
	testenv.Eventually(g.t, "the ledger is available", func() bool {
		answer = g.askOnce(job, body)
		return job != "commands" || !bytes.Contains(answer, []byte(`"code":"unavailable"`))
	})
	return answer
}

func (g *server) askOnce(job, body string) []byte {
	g.t.Helper()
	if g.conn != nil {
		return testenv.Must(g.conn.Request("rollbook."+job+"."+g.name, []byte(body), patience)).Data
	}
	if job == "read" {
		return g.get(body).body
	}
	path := map[string]string{"commands": "/v1/events", "pseudonyms": "/v1/pseudonyms"}[job]
	return g.do(http.MethodPost, path, strings.NewReader(body), "Authorization", "Bearer "+g.token).body
}

func (g *server) send(format string, args ...any) []byte {
	g.t.Helper()
	return g.ask("commands", fmt.Sprintf(format, args...))
}

// log sends a command that must be taken, and that must therefore fit the document.
func (g *server) log(format string, args ...any) *events.Entry {
	g.t.Helper()
	g.doc.check(g.t, "/components/schemas/Command", fmt.Appendf(nil, format, args...))
	body := g.send(format, args...)
	e := decode[events.Answer](g.t, body).Entry
	if e == nil || !bytes.Contains(body, e.Raw) {
		g.t.Fatalf("%s: expected an entry in its one spelling, got %s", fmt.Sprintf(format, args...), body)
	}
	return e
}

// seal opens a game in a new match. more is further keys, each after a comma.
func (g *server) seal(more string) int64 {
	g.t.Helper()
	g.matches++
	return g.log(`{"kind":"seal","match":"m%d","number":1,"players":["ann","bob"]%s}`, g.matches, more).I
}

func contribution(game int64, n, seat int) string {
	return fmt.Sprintf(`{"kind":"contribution","game":%d,"n":%d,"seat":%d,"value":"%032x"}`, game, n, seat, 2*n+seat)
}

// rolling returns a game whose rolls need no other command.
func (g *server) rolling() int64 {
	g.t.Helper()
	game := g.seal(`,"rules":"dice"`)
	g.log("%s", contribution(game, 1, 0))
	g.log("%s", contribution(game, 1, 1))
	g.roll(game, 1)
	return game
}

func (g *server) roll(game int64, n int) *events.Entry {
	g.t.Helper()
	return g.log(`{"kind":"roll","game":%d,"n":%d}`, game, n)
}

// rolls is an array of the rolls from one number to another.
func rolls(game int64, first, last int) string {
	var commands []string
	for n := first; n <= last; n++ {
		commands = append(commands, fmt.Sprintf(`{"kind":"roll","game":%d,"n":%d}`, game, n))
	}
	return "[" + strings.Join(commands, ",") + "]"
}

func (g *server) abort(game int64) *events.Entry {
	g.t.Helper()
	return g.log(`{"kind":"reveal","game":%d,"end":"abort"}`, game)
}

type gameView struct {
	Verdict, Precedence, Fault, End string
	Entries                         []*events.Entry
	State                           struct {
		Next string
		N    int
		Last int64
	}
}

// A feed is an open stream of server-sent events.
type feed struct {
	t     testing.TB
	lines *bufio.Scanner
	io.Closer
}

func (s *site) follow(path string, headers ...string) *feed {
	s.t.Helper()
	resp := s.open(http.MethodGet, path, nil, headers...)
	s.t.Cleanup(func() { resp.Body.Close() })
	if kind := resp.Header.Get("Content-Type"); resp.StatusCode != http.StatusOK || kind != "text/event-stream" {
		s.t.Fatalf("%s: %s, %s", path, resp.Status, kind)
	}
	return &feed{s.t, bufio.NewScanner(resp.Body), resp.Body}
}

// next returns the next event's entry, or nil at the end of the feed.
func (f *feed) next() *events.Entry {
	f.t.Helper()
	id := ""
	for f.lines.Scan() {
		switch field, value, _ := strings.Cut(f.lines.Text(), ": "); field {
		case "id":
			id = value
		case "data":
			e := testenv.Must(events.Parse([]byte(value)))
			if id != strconv.FormatInt(e.I, 10) {
				f.t.Fatalf("entry %d has the id %q", e.I, id)
			}
			return e
		}
	}
	return nil
}

// metric returns the value of a series, named as /metrics spells it.
func (s *site) metric(series string) float64 {
	for line := range strings.Lines(string(s.get("/metrics").body)) {
		if value, ok := strings.CutPrefix(line, series+" "); ok {
			return testenv.Must(strconv.ParseFloat(strings.TrimSpace(value), 64))
		}
	}
	return 0
}

func (s *site) await(series string, holds func(float64) bool) {
	s.t.Helper()
	testenv.Eventually(s.t, series+" has the value expected", func() bool { return holds(s.metric(series)) })
}

func is(want float64) func(float64) bool { return func(got float64) bool { return got == want } }
