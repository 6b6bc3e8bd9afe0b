package api_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/roster"
)

func TestAServerCannotTouchAnothersGame(t *testing.T) {
	t.Parallel()
	s := start(t)
	owner := s.overHTTP("owner")
	open, ended := owner.rolling(), owner.rolling()
	owner.abort(ended)
	size := s.Ledger.Archive().Size()
	onBoth(t, s, func(t *testing.T, g *server) {
		for _, game := range []int64{open, ended} {
			for _, command := range []string{
				`{"kind":"roll","game":%d,"n":1}`, // a repeat of the owner's
				`{"kind":"roll","game":%d,"n":2}`,
				`{"kind":"contribution","game":%d,"n":1,"seat":0,"by":"server"}`,
				`{"kind":"move","game":%d,"n":1,"play":[]}`,
				`{"kind":"cube","game":%d,"n":2,"seat":0,"action":"double"}`,
				`{"kind":"reveal","game":%d,"end":"abort"}`,
			} {
				if body := g.send(command, game); codeOf(t, body) != "forbidden" {
					t.Errorf("%s: %s", fmt.Sprintf(command, game), body)
				}
			}
		}
	})
	if s.Ledger.Archive().Size() != size {
		t.Error("the log has grown")
	}
}

// denials connects a server that collects what NATS refuses it.
func denials(s *site, name string) (*server, <-chan error) {
	denied := make(chan error, 100)
	return s.overNATS(name, nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { denied <- err })), denied
}

func TestNATSKeepsAServerToItsOwnSubjects(t *testing.T) {
	t.Parallel()
	g, denied := denials(start(t), "a")
	expect := func(what string, err error) {
		if err = errors.Join(err, g.conn.Flush()); err != nil {
			t.Fatal(err)
		}
		testenv.Eventually(t, "NATS refuses "+what, func() bool { return len(denied) > 0 })
		if err := <-denied; !errors.Is(err, nats.ErrPermissionViolation) {
			t.Errorf("%s: %v", what, err)
		}
	}
	for _, subject := range []string{">", "_INBOX.>", "_INBOX.*.*", "_INBOX.b.>", "_INBOX.ab.>", "rollbook.>", "rollbook.commands.b", "rollbook.commands.a", "ledger.>", "$SYS.>"} {
		_, err := g.conn.SubscribeSync(subject)
		expect("listening to "+subject, err)
	}
	for _, subject := range []string{"rollbook.commands.b", "rollbook.pseudonyms.b", "rollbook.log", "rollbook.games.a.1", "_INBOX.b.x", "ledger.blocks", "$JS.API.STREAM.DELETE.ROLLBOOK", "$KV.ROLLBOOK_STATE.x"} {
		expect("sending to "+subject, g.conn.Publish(subject, []byte("{}")))
	}
	// With this header, NATS itself would send a report to the subject named.
	expect("a trace into a feed", g.conn.PublishMsg(&nats.Msg{Subject: "rollbook.commands.a", Header: nats.Header{"Nats-Trace-Dest": {"rollbook.log"}}}))
}

func TestAReplySubjectLeadsNowhereElse(t *testing.T) {
	t.Parallel()
	s := start(t)
	g, victim := s.overNATS("a"), s.overNATS("ab")
	heard := make(chan *nats.Msg, 100)
	for _, subject := range []string{"_INBOX.ab.x", "rollbook.log", "rollbook.games.ab.>"} {
		testenv.Must(victim.conn.ChanSubscribe(subject, heard))
	}
	victim.ask("read", "/v1/genesis") // by its answer, the subscriptions stand

	sent := 0
	for _, reply := range []string{"", "ledger.blocks", "rollbook.log", "rollbook.games.ab.1", "rollbook.commands.ab", "_INBOX.ab.x", "_INBOX.a", "_INBOX.x"} {
		for subject, body := range map[string]string{
			"rollbook.commands.a":   `{"kind":"seal","match":"stray","number":1,"players":["a","b"]}`,
			"rollbook.pseudonyms.a": `{"player":"a"}`,
			"rollbook.read.a":       "/v1/genesis",
		} {
			if err := g.conn.PublishMsg(&nats.Msg{Subject: subject, Reply: reply, Data: []byte(body)}); err != nil {
				t.Fatal(err)
			}
			sent++
		}
	}
	s.await("rollbook_api_stray_requests_total", is(float64(sent)))
	game := g.seal("")
	if m := <-heard; game != 1 || m.Subject != "rollbook.log" || testenv.Must(events.Parse(m.Data)).I != game {
		t.Errorf("a stray request had an effect: the next game is %d, and %s first carried %s", game, m.Subject, m.Data)
	}
	s.Restart() // which reads the stream, and checks it
	if size := s.Ledger.Archive().Size(); size != 2 {
		t.Errorf("the stream holds %d entries, not 2", size)
	}
}

func TestRevokingATokenCutsItOffAtOnce(t *testing.T) {
	t.Parallel()
	s := start(t)
	gone := s.overNATS("site", nats.NoReconnect())
	id := testenv.Must(roster.List(s.Dir))[0].ID
	kept := s.overNATS("site", nats.NoReconnect())
	game := gone.seal("")

	// This request is let in, and ends only after the token has been revoked.
	body, rest := io.Pipe()
	slow := make(chan response)
	go func() { slow <- s.do(http.MethodPost, "/v1/events", body, "Authorization", "Bearer "+gone.token) }()
	fmt.Fprint(rest, " ")
	s.await("rollbook_api_request_bytes", func(held float64) bool { return held > 0 })

	if err := errors.Join(roster.Revoke(s.Dir, "site", id), roster.Await(t.Context(), s.Dir)); err != nil {
		t.Fatal(err)
	}
	command := fmt.Sprintf(`{"kind":"reveal","game":%d,"end":"abort"}`, game)
	if m, err := gone.conn.Request("rollbook.commands.site", []byte(command), patience); err == nil {
		t.Errorf("the old connection is still answered: %s", m.Data)
	}
	if _, err := nats.Connect(s.NATSURL, nats.Token(gone.token)); !errors.Is(err, nats.ErrAuthorization) {
		t.Errorf("a new connection: %v", err)
	}
	if r := s.do(http.MethodPost, "/v1/events", strings.NewReader(command), "Authorization", "Bearer "+gone.token); r.status != 401 {
		t.Errorf("HTTP: %d", r.status)
	}
	fmt.Fprint(rest, command)
	_ = rest.Close()
	if r := <-slow; r.status != 401 {
		t.Errorf("the request that was under way: %d", r.status)
	}
	if view := kept.ask("read", fmt.Sprint("/v1/games/", game)); !bytes.Contains(view, []byte(`"verdict":"open"`)) {
		t.Errorf("the server's other token finds %s", view)
	}
}
