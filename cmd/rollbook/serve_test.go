package main

import (
	"bufio"
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/backgammon"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/devbeacon"
)

// A realLedger is a data folder on a development beacon, and the process that serves it.
type realLedger struct {
	t           *testing.T
	data, chain string
	client      *http.Client

	process      *exec.Cmd
	url, natsURL string
	log          bytes.Buffer // may be read once the process has ended
}

func (l *realLedger) check(err error) {
	l.t.Helper()
	if err != nil {
		l.t.Fatal(err)
	}
}

func newRealLedger(t *testing.T) *realLedger {
	l := &realLedger{t: t, data: filepath.Join(t.TempDir(), "data"), client: http.DefaultClient}
	beacon, err := devbeacon.Open(t.TempDir(), time.Second, nil)
	l.check(err)
	relay := httptest.NewServer(beacon.Handler())
	t.Cleanup(relay.Close)
	l.chain = beacon.Chain().Hash.String()
	l.run("init", "--data", l.data, "--origin", "example.org/log", "--drand", relay.URL, "--chain", l.chain)
	return l
}

func (l *realLedger) run(args ...string) string {
	l.t.Helper()
	c := rollbook(l.t, args...)
	c.Stderr = l.t.Output()
	out, err := c.Output()
	l.check(err)
	return strings.TrimSpace(string(out))
}

// serve returns once the process says where it listens.
func (l *realLedger) serve(flags ...string) {
	l.t.Helper()
	c := rollbook(l.t, append([]string{"serve"}, flags...)...)
	c.Env = append(os.Environ(), "ROLLBOOK_DATA="+l.data, "ROLLBOOK_LISTEN=127.0.0.1:0", "ROLLBOOK_POSTGRES=off")
	c.Stderr = &l.log
	out, err := c.StdoutPipe()
	l.check(errors.Join(err, c.Start()))
	l.t.Cleanup(func() { _ = c.Wait() })
	l.process = c
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if url, ok := strings.CutPrefix(lines.Text(), "listening on "); ok {
			l.url = url
			return
		}
		l.natsURL = strings.TrimPrefix(lines.Text(), "NATS for game servers at ")
	}
	l.t.Fatalf("serve ended: %v: %s", c.Wait(), &l.log)
}

func (l *realLedger) stop() {
	l.t.Helper()
	if runtime.GOOS == "windows" {
		l.t.Skip("Windows has no SIGTERM")
	}
	l.check(errors.Join(l.process.Process.Signal(syscall.SIGTERM), l.process.Wait()))
}

// call is a GET if there is no body. A connection that breaks has the status 0.
func (l *realLedger) call(path, token, body string) (status int, answer []byte) {
	r, _ := http.NewRequest(http.MethodPost, l.url+path, strings.NewReader(body))
	if body == "" {
		r.Method = http.MethodGet
	}
	r.Header.Set("Authorization", "Bearer "+token)
	resp, err := l.client.Do(r)
	if err != nil {
		return 0, []byte(err.Error())
	}
	defer resp.Body.Close()
	answer, _ = io.ReadAll(resp.Body)
	return resp.StatusCode, answer
}

// publish returns the entry of the last command in a body.
func (l *realLedger) publish(token, format string, args ...any) *events.Entry {
	l.t.Helper()
	var text []byte
	testenv.Eventually(l.t, "the ledger is available", func() bool {
		_, text = l.call("/v1/events", token, fmt.Sprintf(format, args...))
		return !bytes.Contains(text, []byte(`"retry_after"`))
	})
	var answers []events.Answer
	if json.Unmarshal(fmt.Appendf(nil, "[%s]", bytes.Trim(text, "[]")), &answers) != nil || answers[len(answers)-1].Entry == nil {
		l.t.Fatalf("%s: %s", fmt.Sprintf(format, args...), text)
	}
	return answers[len(answers)-1].Entry
}

const exampleSeal = `{"kind":"seal","match":"m1","number":1,"players":["ann","bob"]}`

func TestServeAShortGameThroughAKillAndAStop(t *testing.T) {
	t.Parallel()
	l := newRealLedger(t)
	l.serve("--log-format", "json")
	token := l.run("token", "add", "site", "--data", l.data)
	game := l.publish(token, exampleSeal).I
	l.publish(token, `[{"kind":"contribution","game":%[1]d,"n":1,"seat":0,"value":"9f2c"},
		{"kind":"contribution","game":%[1]d,"n":1,"seat":1,"value":"07be"}]`, game)
	const roll = `{"kind":"roll","game":%d,"n":%d}`
	opening := l.publish(token, roll, game, 1)
	for opening.Dice.Double() {
		opening = l.publish(token, roll, game, opening.N+1)
	}

	l.check(l.process.Process.Kill())
	_ = l.process.Wait()
	l.serve("--log-format", "json")
	if again := l.publish(token, roll, game, opening.N); again.Hash != opening.Hash {
		t.Errorf("the roll was %s, and after the kill it is %s", opening.Raw, again.Raw)
	}
	board, starter := backgammon.Start(), events.Seat(0)
	if opening.Dice[1] > opening.Dice[0] {
		starter = 1
	}
	play := board.Format(starter, board.Plays(starter, opening.Dice)[0])
	second := l.publish(token, `[{"kind":"move","game":%d,"n":%d,"play":%q},`+roll+`]`, game, opening.N, play, game, opening.N+1)
	reveal := l.publish(token, `{"kind":"reveal","game":%d,"end":"resign","winner":0,"points":1}`, game)
	if second.Seat != events.Some(starter.Other()) || !reveal.Seed.Set {
		t.Errorf("the second roll is %s, and the reveal %s", second.Raw, reveal.Raw)
	}
	trusting := []string{"--json", "--chain", l.chain, "--policy", filepath.Join(l.data, "log", "policy")}
	verdict := l.run(append([]string{"verify", fmt.Sprintf("%s/v1/games/%d/record", l.url, game)}, trusting...)...)

	last := l.publish(token, "%s", strings.Replace(exampleSeal, "m1", "m2", 1))
	l.stop()
	audit := l.run(append([]string{"audit", filepath.Join(l.data, "log")}, trusting...)...)
	if !strings.Contains(verdict, `"pinned":true`) || !strings.Contains(audit, fmt.Sprintf(`"size":%d,`, last.I+1)) {
		t.Errorf("verify says %s\nand after the stop, audit says %s", verdict, audit)
	}
	for line := range strings.Lines(l.log.String()) {
		if !json.Valid([]byte(line)) || strings.Contains(line, token) {
			t.Errorf("the log has the line %s", line)
		}
	}
}

func TestServeRefusesAFolderOrAPortInUse(t *testing.T) {
	t.Parallel()
	l, other := newRealLedger(t), newRealLedger(t)
	l.serve()
	for says, flags := range map[string][]string{
		"another rollbook is using": {"--data", l.data, "--listen", "127.0.0.1:0"},
		"give --listen another":     {"--data", other.data, "--listen", strings.TrimPrefix(l.url, "http://")},
	} {
		c := rollbook(t, append([]string{"serve"}, flags...)...)
		if out, _ := c.CombinedOutput(); c.ProcessState.ExitCode() != 2 || bytes.Count(out, []byte("\n")) != 1 || !bytes.Contains(out, []byte(says)) {
			t.Errorf("expected one line with %q: %s", says, out)
		}
	}
}

func TestServeOverTLSUntilATokenIsRevoked(t *testing.T) {
	t.Parallel()
	l := newRealLedger(t)
	lender := httptest.NewTLSServer(nil) // of its certificate, and a client that trusts it
	defer lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	both := filepath.Join(t.TempDir(), "both.pem")
	l.check(errors.Join(err, os.WriteFile(both, append(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...), 0o600)))
	token := l.run("token", "add", "site", "--data", l.data)
	l.serve("--tls-cert", both, "--tls-key", both, "--nats-listen", "127.0.0.1:0")
	roots := x509.NewCertPool()
	roots.AddCert(lender.Certificate())
	l.client = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: true}}

	seal := l.publish(token, exampleSeal)
	conn, err := nats.Connect(l.natsURL, nats.Token(token), nats.CustomInboxPrefix("_INBOX.site"),
		nats.Secure(&tls.Config{RootCAs: roots}), nats.NoReconnect(), nats.Timeout(time.Minute))
	l.check(err)
	defer conn.Close()
	repeat, err := conn.Request("rollbook.commands.site", []byte(exampleSeal), time.Minute)
	if l.check(err); !strings.HasPrefix(l.url, "https://") || !bytes.Contains(repeat.Data, seal.Raw) {
		t.Errorf("at %s, NATS answers %s", l.url, repeat.Data)
	}
	l.run("token", "revoke", "site", "--data", l.data)
	if status, _ := l.call("/v1/events", token, exampleSeal); status != http.StatusUnauthorized || conn.Flush() == nil {
		t.Errorf("after the revocation HTTP answers %d, and NATS is %v", status, conn.Status())
	}
}

func TestServeFillsAPrivatePostgresAndStopsIt(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "initdb")
	l := newRealLedger(t)
	l.serve("--postgres", "")
	l.publish(l.run("token", "add", "site", "--data", l.data), exampleSeal)
	testenv.Eventually(t, "the game is found, and has a page for its match", func() bool {
		_, found := l.call("/v1/games?server=site", "", "")
		status, _ := l.call("/matches/site/m1", "", "")
		return bytes.Contains(found, []byte(`"match":"m1"`)) && status == http.StatusOK
	})
	locks := filepath.Join(l.data, "postgres", "*", "postmaster.pid")
	running, _ := filepath.Glob(locks)
	l.stop()
	if left, _ := filepath.Glob(locks); len(running) != 1 || left != nil {
		t.Errorf("Postgres held %v, and after the stop %v", running, left)
	}
}
