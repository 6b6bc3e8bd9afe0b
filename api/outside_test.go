package api_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	natsserver "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/rollbook/rollbook/api/stack"
	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/broker"
	"github.com/rollbook/rollbook/ledger/roster"
)

func TestTwoProcessesOnAnOutsideNATSActAsOne(t *testing.T) {
	t.Parallel()
	options := &natsserver.Options{Host: "127.0.0.1", Port: natsserver.RANDOM_PORT, NoSigs: true, JetStream: true, StoreDir: t.TempDir()}
	if err := options.ProcessConfigString(`accounts {
		LEDGER { jetstream: enabled, users: [{user: ledger, password: a}] }
		GAMES { users: [{user: front, password: b}, {user: site, password: c}] }
	}`); err != nil {
		t.Fatal(err)
	}
	outside := testenv.Must(natsserver.NewServer(options))
	outside.Start()
	t.Cleanup(outside.Shutdown)

	var same stack.Options
	s := start(t, func(o *stack.Options) {
		o.NATSListen, o.NATS = "", broker.Login{URL: outside.ClientURL(), User: "ledger", Password: "a"}
		o.GamesNATS = broker.Login{User: "front", Password: "b"}
		same = *o
	})
	same.Data = t.TempDir()
	for _, name := range []string{"keys.json", "settings.json"} {
		if err := os.WriteFile(filepath.Join(same.Data, name), testenv.Must(os.ReadFile(s.Dir.Path(name))), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	follower := testenv.Must(stack.Start(t.Context(), same))
	t.Cleanup(func() { _ = follower.Close() })

	conn := testenv.Must(nats.Connect(outside.ClientURL(), nats.UserInfo("site", "c"), nats.CustomInboxPrefix("_INBOX.site")))
	defer conn.Close()
	feed, answers := testenv.Must(conn.SubscribeSync("rollbook.log")), testenv.Must(conn.SubscribeSync("_INBOX.site.*"))
	g := &server{site: s, name: "site", conn: conn}
	game := g.rolling()
	for n := 2; n < 30; n++ {
		if err := conn.PublishRequest("rollbook.commands.site", "_INBOX.site.all", []byte(rolls(game, n, n))); err != nil {
			t.Fatal(err)
		}
		if e := decode[[]events.Answer](t, testenv.Must(answers.NextMsg(patience)).Data)[0].Entry; e == nil || e.N != n {
			t.Fatalf("roll %d has the answer %+v: a request was answered twice", n, e)
		}
	}
	for i, last := game, g.abort(game).I; i <= last; i++ {
		if e := testenv.Must(events.Parse(testenv.Must(feed.NextMsg(patience)).Data)); e.I != i {
			t.Fatalf("the feed has entry %d in the place of %d", e.I, i)
		}
	}

	long := g.rolling()
	for n := 2; n < 6000; n += 1000 {
		g.ask("commands", rolls(long, n, n+999))
	}
	testenv.Eventually(t, "both processes have the game", func() bool { return follower.Ledger.Archive().Size() == s.Ledger.Archive().Size() })
	if answer := g.ask("read", fmt.Sprint("/v1/games/", long)); codeOf(t, answer) != "too-large" {
		t.Errorf("an answer past max_payload: %.200s", answer)
	}

	// The token is made and revoked on the follower, and used on the writer.
	overHTTP := &server{site: s, name: "site", token: testenv.Must(follower.AddToken(t.Context(), "site", ""))}
	overHTTP.abort(long)
	if err := errors.Join(roster.Revoke(follower.Dir, "site", ""), roster.Await(t.Context(), follower.Dir)); err != nil {
		t.Fatal(err)
	}
	for _, g := range []*server{overHTTP, g} {
		testenv.Eventually(t, "the server is shut out", func() bool { return codeOf(t, g.send("{}")) == "unauthorized" })
	}
}
