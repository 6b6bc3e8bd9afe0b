//go:build faults && linux

package ordeal

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/rollbook/rollbook/internal/natscluster"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/datadir"
	"github.com/rollbook/rollbook/ledger/devbeacon"
	"github.com/rollbook/rollbook/ledger/internal/faults"
)

// A world is one log: its processes, its beacon, and all that it has promised.
type world struct {
	*testing.T
	*promises
	drand   *drand
	ledgers []*ledger
	token   string
	policy  []string // the flag, if there is a witness
}

// drand is a development beacon that can be out of reach.
type drand struct {
	url, chain string
	away       atomic.Bool
}

func newDrand(t *testing.T) *drand {
	beacon, err := devbeacon.Open(t.TempDir(), time.Second, nil)
	testenv.Check(t, err)
	d, handler := &drand{chain: beacon.Chain().Hash.String()}, beacon.Handler()
	relay := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if d.away.Load() {
			panic(http.ErrAbortHandler)
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(relay.Close)
	d.url = relay.URL
	return d
}

// newWorld makes a log in a folder, and returns its first ledger, which is not running.
func newWorld(t *testing.T, folder string) (*world, *ledger) {
	w := &world{T: t, promises: newPromises(), drand: newDrand(t)}
	l := w.addLedger(filepath.Join(folder, "data"))
	w.rollbook("init", "--data", l.data, "--origin", "example.org/ordeal", "--drand", w.drand.url, "--chain", w.drand.chain).expect(0)
	w.token = l.addToken("site")
	return w, l
}

func (w *world) must(err error) {
	w.Helper()
	testenv.Check(w, err)
}

func (w *world) rollbook(args ...string) *process {
	w.Helper()
	return spawn(w.T, nil, program("rollbook"), args...)
}

func (w *world) addWitness() {
	dir, err := datadir.Open(w.ledgers[0].data)
	w.must(err)
	witness := w.rollbook("witness", "--data", w.TempDir(), "--listen", natscluster.Address(), "--log", dir.Genesis.Key)
	line := witness.awaitLine("(witness .*)")
	w.policy = []string{"--policy", filepath.Join(w.TempDir(), "policy")}
	w.must(os.WriteFile(w.policy[1], fmt.Appendf(nil, "%s\nquorum %s\n", line, strings.Fields(line)[1]), 0o600))
}

// A ledger is a data folder, and the newest `rollbook serve` on it.
type ledger struct {
	*process
	w       *world
	data    string
	env     []string
	control string                 // the file of package faults
	url     atomic.Pointer[string] // nil while it is down
}

func (w *world) addLedger(data string) *ledger {
	l := &ledger{w: w, data: data, control: filepath.Join(w.TempDir(), "faults")}
	w.ledgers = append(w.ledgers, l)
	return l
}

func (l *ledger) path(name string) string { return filepath.Join(l.data, name) }

func (l *ledger) addToken(name string) string {
	add := l.w.rollbook("token", "add", name, "--data", l.data)
	add.expect(0)
	return add.awaitLine("(rb_.*)")
}

// launch does not wait for the ledger to serve.
func (l *ledger) launch() *process {
	l.url.Store(nil)
	args := append([]string{"serve", "--data", l.data, "--listen", "127.0.0.1:0", "--postgres", "off"}, l.w.policy...)
	l.process = spawn(l.w.T, append([]string{faults.Env + "=" + l.control}, l.env...), program("rollbook"), args...)
	return l.process
}

// tryStart reports whether the ledger came to serve.
func (l *ledger) tryStart() bool {
	url := l.launch().awaitLine("listening on (.*)")
	if url != "" {
		l.url.Store(&url)
	}
	return url != ""
}

func (l *ledger) start() {
	l.w.Helper()
	if !l.tryStart() {
		l.w.Fatalf("the ledger did not start: %s", lastPart(l.said()))
	}
}

// refuses expects a start to fail, with some patterns in its message.
func (l *ledger) refuses(patterns ...string) {
	l.w.Helper()
	if l.tryStart() {
		l.w.Fatal("the ledger serves")
	}
	l.expect(2, patterns...)
}

func (l *ledger) stop() {
	l.w.Helper()
	l.signal(syscall.SIGTERM)
	l.expect(0)
	l.url.Store(nil)
}

// crash kills a ledger, which must not have ended by itself.
func (l *ledger) crash() {
	l.w.Helper()
	l.kill()
	l.expect(-1)
	l.url.Store(nil)
}

func (l *ledger) restore(source string) *process {
	return spawn(l.w.T, l.env, program("rollbook"), "restore", source, "--data", l.data)
}

// inject replaces the control file of package faults, or a neighbour of it, in one step.
func (l *ledger) inject(suffix, text string) {
	l.w.must(os.WriteFile(l.control+".new", []byte(text), 0o600))
	l.w.must(os.Rename(l.control+".new", l.control+suffix))
}

var web = &http.Client{Timeout: 30 * time.Second, Transport: &http.Transport{MaxIdleConnsPerHost: 1000}}

// call is a GET if there is no body. With no answer the status is 0.
func (l *ledger) call(path, token, body string) (status int, answer string) {
	url := l.url.Load()
	if url == nil {
		return 0, ""
	}
	method := http.MethodPost
	if body == "" {
		method = http.MethodGet
	}
	request, _ := http.NewRequestWithContext(l.w.Context(), method, *url+path, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := web.Do(request)
	if err != nil {
		return 0, ""
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return 0, ""
	}
	return response.StatusCode, string(text)
}

func (l *ledger) get(path string) string {
	_, answer := l.call(path, "", "")
	return answer
}

// awaitReadiness waits for /readyz to say something.
func (l *ledger) awaitReadiness(pattern string) {
	l.w.Helper()
	says := regexp.MustCompile(pattern)
	testenv.Eventually(l.w, "/readyz to say "+pattern, func() bool {
		if l.ended() {
			l.w.Fatalf("the ledger has ended: %s", lastPart(l.said()))
		}
		return says.MatchString(l.get("/readyz"))
	})
}

func (l *ledger) metric(name string) float64 {
	l.w.Helper()
	_, rest, _ := strings.Cut(l.get("/metrics"), "\n"+name+" ")
	text, _, _ := strings.Cut(rest, "\n")
	value, err := strconv.ParseFloat(text, 64)
	l.w.must(err)
	return value
}
