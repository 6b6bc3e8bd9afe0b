package api_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/rollbook/rollbook/api"
	"github.com/rollbook/rollbook/api/stack"
	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/internal/testenv"
)

// dial sends the start of a request, and reads nothing.
func (s *site) dial(format string, args ...any) net.Conn {
	conn := testenv.Must(net.Dial("tcp", strings.TrimPrefix(s.URL, "http://")))
	s.t.Cleanup(func() { conn.Close() })
	testenv.Must(fmt.Fprintf(conn, format, args...))
	return conn
}

func (g *server) stall(length int) net.Conn {
	return g.dial("POST /v1/events HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n[", g.token, length)
}

func statusOn(conn net.Conn) int {
	resp, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		return 0
	}
	defer resp.Body.Close()
	return resp.StatusCode
}

func TestAServerThatFillsItsShareHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	const body = 1<<20 - 10_000
	s := start(t, func(o *stack.Options) { o.APILimits = api.Limits{ServerMemory: 1 << 20, CommandMemory: 2 << 20} })
	slow, same, other, third := s.overHTTP("slow"), s.overNATS("slow"), s.overHTTP("other"), s.overHTTP("third")
	first := slow.stall(body)
	s.await("rollbook_api_request_bytes", func(held float64) bool { return held > body })
	for _, g := range []*server{slow, same} {
		if answer := g.send("[]"); codeOf(t, answer) != "overloaded" {
			t.Errorf("past its share: %s", answer)
		}
	}
	other.rolling()

	second := other.stall(body)
	s.await("rollbook_api_request_bytes", func(held float64) bool { return held > 2*body })
	if answer := third.send("[]"); codeOf(t, answer) != "overloaded" {
		t.Errorf("past the memory of all: %s", answer)
	}
	first.Close()
	second.Close()
	s.await("rollbook_api_request_bytes", is(0))
	same.rolling()

	// These few bytes would decode into far more than the share.
	if answer := slow.send("[%s0]", strings.Repeat("0,", 999)); codeOf(t, answer) != "overloaded" {
		t.Errorf("many tiny commands: %.200s", answer)
	}
}

func TestALargeArrayIsRefusedWholeAsTheDocumentSays(t *testing.T) {
	t.Parallel()
	s := start(t, func(o *stack.Options) { o.Limits.Share = 1 })
	if _, listed := s.doc.Paths["/v1/events"]["post"].Responses["429"]; !listed {
		t.Error("the document does not list the status 429")
	}
	g := s.overHTTP("site")
	array := rolls(g.rolling(), 2, 1000)
	var flood sync.WaitGroup
	t.Cleanup(flood.Wait)
	flood.Go(func() {
		for t.Context().Err() == nil {
			g.raw(array)
		}
	})
	testenv.Eventually(t, "an array is refused with one problem", func() bool {
		r := g.do(http.MethodPost, "/v1/events", strings.NewReader(array), "Authorization", "Bearer "+g.token)
		return r.status == http.StatusTooManyRequests && codeOf(t, r.body) == events.CodeOverloaded
	})
}

type spaces struct{}

func (spaces) Read(p []byte) (int, error) { return copy(p, strings.Repeat(" ", len(p))), nil }

func TestTooMuchIsRefusedBeforeItIsRead(t *testing.T) {
	t.Parallel()
	g := start(t).overHTTP("site")
	if status := statusOn(g.stall(1 << 30)); status != http.StatusRequestEntityTooLarge {
		t.Errorf("a gigabyte that is announced: %d", status)
	}
	if r := g.do(http.MethodPost, "/v1/events", spaces{}, "Authorization", "Bearer "+g.token); codeOf(t, r.body) != "too-large" {
		t.Errorf("a body with no end: %s", r.body)
	}
	// This client reads only once it has sent all, as Python's does.
	patient := g.stall(4*api.MaxBody + 1)
	if _, err := io.CopyN(patient, spaces{}, 4*api.MaxBody); err != nil || statusOn(patient) != http.StatusRequestEntityTooLarge {
		t.Errorf("a client that sends first: %v", err)
	}
	if status := statusOn(g.dial("GET / HTTP/1.1\r\nHost: x\r\nX: %s\r\n\r\n", strings.Repeat("x", 30_000))); status != http.StatusRequestHeaderFieldsTooLarge {
		t.Errorf("a huge header: %d", status)
	}
	if answer := g.send("[%s]", strings.Repeat(" ", api.MaxBody-2)); string(answer) != "[]" {
		t.Errorf("a body at the limit: %s", answer)
	}
}

func TestFeedsAndReadersAreCounted(t *testing.T) {
	t.Parallel()
	s := start(t, func(o *stack.Options) { o.APILimits = api.Limits{LogFeeds: 1, Feeds: 2, Readers: 4} })
	g := s.overNATS("site")
	path := fmt.Sprint("/v1/games/", g.seal(""))
	refused := func(path string) {
		t.Helper()
		if r := s.get(path); codeOf(t, r.body) != "overloaded" {
			t.Errorf("%s: %s", path, r.body)
		}
	}
	ofLog := s.follow("/v1/events")
	refused("/v1/events")
	s.follow(path + "/events")
	refused(path + "/events")
	s.await("rollbook_api_readers", is(2))
	for range 2 {
		s.dial("GET %s?after=99&wait=30s HTTP/1.1\r\nHost: x\r\n\r\n", path)
	}
	s.await("rollbook_api_readers", is(4))
	refused("/v1/genesis")

	if s.get("/readyz").status != http.StatusOK || decode[gameView](t, g.ask("read", path)).Verdict != "open" {
		t.Error("the public keeps the operator or a game server out")
	}
	s.overHTTP("other").rolling()
	ofLog.Close()
	s.await("rollbook_api_readers", is(3))
	s.follow("/v1/events")
}

func TestAReaderWhoDoesNotReadHoldsUpNothingAndMissesNothing(t *testing.T) {
	t.Parallel()
	s := start(t)
	g := s.overHTTP("site")
	stuck := s.follow("/v1/events")
	login := fmt.Sprintf("CONNECT {\"auth_token\":%q}\r\nSUB rollbook.log 1\r\n", g.token)
	deaf := testenv.Must(net.Dial("tcp", strings.TrimPrefix(s.NATSURL, "nats://")))
	defer deaf.Close()
	testenv.Must(io.WriteString(deaf, login))

	// A feed is stuck once it holds memory while the ledger is at rest.
	testenv.Eventually(t, "the sockets of the feed are full", func() bool {
		game := g.rolling()
		for n := 2; n < 9000; n += 1000 {
			g.ask("commands", rolls(game, n, n+999))
		}
		g.abort(game)
		s.get(fmt.Sprint("/v1/games/", game, "?after=99999999"))
		return s.metric("rollbook_api_reply_bytes") > 0 && s.Ledger.Archive().Size() > 40_000
	})
	last := g.abort(g.rolling())
	for held := (*events.Entry)(nil); held == nil || held.I < last.I; {
		e := stuck.next()
		if e == nil { // its patience ran out on a slow machine
			stuck = s.follow("/v1/events", "Last-Event-ID", fmt.Sprint(held.I))
			continue
		}
		if fault := e.Follows(held); fault != nil {
			t.Fatal(fault)
		}
		held = e
	}
}

func TestAnswersThatNobodyTakesAreBounded(t *testing.T) {
	t.Parallel()
	s := start(t, func(o *stack.Options) { o.APILimits.ReadMemory = 1 })
	g := s.overHTTP("site")
	g.ask("commands", rolls(g.rolling(), 2, 1000))
	greedy := s.dial("%s", strings.Repeat("GET /v1/entries HTTP/1.1\r\nHost: x\r\n\r\n", 200))
	testenv.Eventually(t, "a read is refused", func() bool { return s.get("/v1/genesis").status == http.StatusTooManyRequests })
	g.rolling()
	greedy.Close()
	testenv.Eventually(t, "reads are answered again", func() bool { return s.get("/v1/genesis").status == http.StatusOK })
}
