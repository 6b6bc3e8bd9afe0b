package broker

import (
	"crypto/tls"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nkeys"

	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/internal/stream"
)

func start(t *testing.T, c Config) *Broker {
	t.Helper()
	b, err := Start(c)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(b.Close)
	return b
}

func file(t *testing.T, text []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, text, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// certificate returns the standard library's test certificate for 127.0.0.1, and a file that trusts it.
func certificate(t *testing.T) (*tls.Config, string) {
	s := httptest.NewTLSServer(nil)
	defer s.Close()
	return &tls.Config{Certificates: s.TLS.Certificates}, file(t, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.Certificate().Raw}))
}

func TestTheEmbeddedServerSyncsAndHasNoPortOrLimit(t *testing.T) {
	b := start(t, Config{StoreDir: t.TempDir()})
	if c := b.host.current.Load().server.JetStreamConfig(); !c.SyncAlways || c.MaxStore < 1<<60 || b.host.current.Load().server.Addr() != nil || b.URL() != "" {
		t.Errorf("%+v at %q", c, b.URL())
	}
	if !apart(b) {
		t.Error("the game servers' account reaches the stream's")
	}
}

func TestTheFilesThatNATSHasFilledAreFound(t *testing.T) {
	dir := t.TempDir()
	spent := newSpentFiles(dir)
	js := testenv.Must(start(t, Config{StoreDir: dir}).Stream.JetStream())
	testenv.Must(js.AddStream(&nats.StreamConfig{Name: stream.Name, Subjects: []string{"blocks"}}))
	for range 20 { // of its files of 8 MiB, two and a half
		testenv.Must(js.Publish("blocks", make([]byte, 1<<20)))
	}
	full := spent.take()
	if len(full) != 2 || spent.take() != nil || *newSpentFiles(dir) != *spent {
		t.Fatalf("found %v, and then %+v; after a restart, %+v", full, spent, newSpentFiles(dir))
	}
	uncache(full[0])
	if got := testenv.Must(js.GetMsg(stream.Name, 1)); len(got.Data) != 1<<20 {
		t.Errorf("the first message has %d bytes", len(got.Data))
	}
}

// apart reports whether what is sent in the game servers' account stays out of the stream's.
func apart(b *Broker) bool {
	heard := testenv.Must(b.Stream.SubscribeSync("ledger.blocks"))
	_ = b.Stream.Flush()
	_ = b.Games.Publish("ledger.blocks", []byte("games"))
	_ = b.Games.Flush()
	_ = b.Stream.Publish("ledger.blocks", []byte("stream"))
	return string(testenv.Must(heard.NextMsg(time.Minute)).Data) == "stream"
}

func TestThePortTakesTokensAndTLSOnly(t *testing.T) {
	secure, ca := certificate(t)
	admit := func(token string) (string, bool) { return "site", token == "good" }
	b := start(t, Config{StoreDir: t.TempDir(), Listen: "127.0.0.1:0", TLS: secure, Admit: admit})
	for name, login := range map[string]nats.Option{
		"nothing": nats.Name("x"), "a wrong token": nats.Token("bad"), "the ledger's name": nats.UserInfo(streamAccount, ""),
	} {
		if _, err := nats.Connect(b.URL(), nats.RootCAs(ca), login); !errors.Is(err, nats.ErrAuthorization) {
			t.Errorf("%s: %v", name, err)
		}
	}
	if b.Attended() || b.Heard("rollbook.log") {
		t.Error("somebody is there")
	}
	for _, login := range []nats.Option{nats.Token("good"), nats.UserInfo(streamAccount, "good")} {
		conn := testenv.Must(nats.Connect(b.URL(), nats.RootCAs(ca), login))
		defer conn.Close()
		testenv.Must(conn.SubscribeSync("rollbook.log"))
		if err := conn.Flush(); err != nil || !conn.TLSRequired() || !b.Attended() || !b.Heard("rollbook.log") {
			t.Errorf("a game server is not heard in its account, over TLS: %v", err)
		}
	}
	if _, err := Start(Config{StoreDir: t.TempDir(), Listen: strings.TrimPrefix(b.URL(), "tls://")}); err == nil || !strings.Contains(err.Error(), "--nats-listen") {
		t.Errorf("a port in use: %v", err)
	}
}

func outside(t *testing.T, configuration string, secure *tls.Config) *server.Server {
	options := &server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, NoSigs: true, TLSConfig: secure}
	if err := options.ProcessConfigString(configuration); err != nil {
		t.Fatal(err)
	}
	s := testenv.Must(server.NewServer(options))
	s.Start()
	t.Cleanup(s.Shutdown)
	return s
}

func TestLoginsToAnOutsideServer(t *testing.T) {
	user := testenv.Must(nkeys.CreateUser())
	secure, ca := certificate(t)
	s := outside(t, fmt.Sprintf(`accounts {
		LEDGER { users: [{user: ledger, password: hunter2}, {nkey: %s}] }
		GAMES { users: [{user: front, password: other}] }
	}`, testenv.Must(user.PublicKey())), secure)
	url, games := s.ClientURL(), Login{User: "front", Password: "other"}
	withSecret := strings.Replace(url, "://", "://ledger:hunter2@", 1)
	for name, login := range map[string]Login{
		"password": {URL: url, CA: ca, User: "ledger", Password: "hunter2"},
		"URL":      {URL: withSecret, CA: ca},
		"nkey":     {URL: url, CA: ca, NKey: file(t, testenv.Must(user.Seed()))},
	} {
		if !apart(start(t, Config{Stream: login, Games: games})) {
			t.Errorf("%s: both connections are in one account", name)
		}
	}
	if apart(start(t, Config{Stream: Login{URL: withSecret, CA: ca}})) {
		t.Error("with one login, the connections are in two accounts")
	}
	for name, login := range map[string]Login{
		"a wrong password": {URL: strings.Replace(withSecret, "ledger", "other", 1), CA: ca},
		"no authority":     {URL: withSecret},
		"a malformed URL":  {URL: withSecret + "x"},
	} {
		if _, err := Start(Config{Stream: login}); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestCredentialsFilesOfAnOperator(t *testing.T) {
	operator := testenv.Must(nkeys.CreateOperator())
	var accounts string
	credentials := func() string {
		account, user := testenv.Must(nkeys.CreateAccount()), testenv.Must(nkeys.CreateUser())
		id := testenv.Must(account.PublicKey())
		accounts += fmt.Sprintf("%s: %q\n", id, testenv.Must(jwt.NewAccountClaims(id).Encode(operator)))
		return file(t, testenv.Must(jwt.FormatUserConfig(testenv.Must(jwt.NewUserClaims(testenv.Must(user.PublicKey())).Encode(account)), testenv.Must(user.Seed()))))
	}
	stream, games := credentials(), credentials()
	root := testenv.Must(jwt.NewOperatorClaims(testenv.Must(operator.PublicKey())).Encode(operator))
	s := outside(t, fmt.Sprintf("operator: %q\nresolver: MEMORY\nresolver_preload: {\n%s}", root, accounts), nil)
	if !apart(start(t, Config{Stream: Login{URL: s.ClientURL(), Creds: stream}, Games: Login{Creds: games}})) {
		t.Error("both connections are in one account")
	}
}

func TestNoBlockIsKeptForLater(t *testing.T) {
	s := outside(t, "debug: false", nil)
	address := s.Addr().String()
	b := start(t, Config{Stream: Login{URL: s.ClientURL()}})
	s.Shutdown()
	testenv.Eventually(t, "the loss is noticed", b.Stream.IsReconnecting)
	if err := b.Stream.Publish("ledger.blocks", nil); err == nil {
		t.Error("a publish was buffered")
	}
	outside(t, fmt.Sprintf("listen: %q", address), nil)
	testenv.Eventually(t, "both connections are back", func() bool { return b.Stream.IsConnected() && b.Games.IsConnected() })
}
