package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/logtest"
)

// A mirrorTest runs commands that trust one log.
type mirrorTest struct {
	*testing.T
	log *logtest.Log
}

func (t mirrorTest) check(err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// want returns all that a command printed, which must have some words.
func (t mirrorTest) want(status int, words string, args ...string) string {
	t.Helper()
	if args[0] != "fork" && args[0] != "record" {
		args = append(args, t.log.Flags()...)
	}
	c := rollbook(t, args...)
	out, _ := c.CombinedOutput()
	if c.ProcessState.ExitCode() != status || !strings.Contains(string(out), words) {
		t.Fatalf("%v: %v, not %d with %q:\n%s", args, c.ProcessState, status, words, out)
	}
	return string(out)
}

func (t mirrorTest) host(dir string) *httptest.Server {
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	t.Cleanup(server.Close)
	return server
}

// listen starts a mirror that serves, and returns its URL.
func (t mirrorTest) listen(args ...string) string {
	t.Helper()
	c := rollbook(t, append(append([]string{"mirror", "--listen", "127.0.0.1:0"}, args...), t.log.Flags()...)...)
	if runtime.GOOS != "windows" {
		c.Cancel = func() error { return c.Process.Signal(os.Interrupt) }
	}
	stderr, err := c.StderrPipe()
	t.check(errors.Join(err, c.Start()))
	t.Cleanup(func() {
		if _ = c.Wait(); runtime.GOOS != "windows" && !c.ProcessState.Success() {
			t.Errorf("at Ctrl-C: %v", c.ProcessState)
		}
	})
	var said []string
	for lines := bufio.NewScanner(stderr); lines.Scan(); said = append(said, lines.Text()) {
		if url, ok := strings.CutPrefix(lines.Text(), "Serving the copy at "); ok {
			return url
		}
	}
	t.Fatalf("it does not serve: %v", said)
	return ""
}

func (t mirrorTest) get(url string) (status int, body []byte) {
	response, err := http.Get(url)
	t.check(err)
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	t.check(err)
	return response.StatusCode, body
}

func TestMirrorOfAMirrorNeedsNoOperator(tt *testing.T) {
	t := mirrorTest{tt, logtest.Build(tt, logtest.Config{Games: 4, Witnessed: true})}
	first, second := t.TempDir(), t.TempDir()
	operator := t.host(t.log.Dir)
	audited := t.want(0, `"verified"`, "audit", operator.URL, "--json")
	t.want(0, "4 verified", "mirror", operator.URL, first)
	operator.Close()

	t.want(0, `"added":`, "mirror", t.host(first).URL, second, "--json")
	static, serving := t.host(second).URL, t.listen(operator.URL, first)
	for _, url := range []string{static, serving} {
		t.want(0, audited, "audit", url, "--json")
	}
	for _, game := range t.log.Games {
		cut := filepath.Join(t.TempDir(), "record.json")
		t.check(os.WriteFile(cut, []byte(t.want(0, "", "record", static, fmt.Sprint(game))), 0o600))
		verified := t.want(0, `"verified"`, "verify", cut, "--json")
		t.want(0, verified, "verify", fmt.Sprintf("%s/v1/games/%d/record", serving, game), "--json")
		if status, page := t.get(fmt.Sprintf("%s/games/%d", serving, game)); status != http.StatusOK || !bytes.Contains(page, []byte("<html")) {
			t.Errorf("the page of game %d: %d %.200s", game, status, page)
		}
	}
}

func TestMirrorServesWhatItFollows(tt *testing.T) {
	t := mirrorTest{tt, logtest.Build(tt, logtest.Config{Games: 1})}
	url := t.listen(t.host(t.log.Dir).URL, t.TempDir(), "--follow", "--every", "10ms")
	t.check(t.log.Play(1, 0))
	testenv.Eventually(t, "the new checkpoint", func() bool {
		_, note := t.get(url + "/log/checkpoint")
		return bytes.Equal(note, t.log.Checkpoint.Note)
	})
	t.want(0, "verified", "verify", fmt.Sprintf("%s/v1/games/%d/record", url, t.log.Games[1]))
}

func TestMirrorExitStatuses(tt *testing.T) {
	config := logtest.Config{Games: 2, Schemes: []events.Scheme{events.SchemeSealed}, Cheat: func(e *events.Entry) {
		if e.Kind == events.KindRoll && e.Game == 1 && e.N == 5 {
			e.Dice[0] = e.Dice[0]%6 + 1
		}
	}}
	t, cached, other := mirrorTest{tt, logtest.Build(tt, config)}, logtest.Build(tt, config), logtest.Build(tt, config)
	t.check(errors.Join(t.log.Grow(600), other.Grow(20), other.Lapse()))
	dir := t.TempDir()
	t.want(0, "game 1 of server club has failed: fault dice", "mirror", t.log.Dir, dir)
	t.want(0, "behind", "mirror", cached.Dir, dir)
	t.want(2, "checkpoint is missing", "mirror", t.TempDir(), dir)
	t.want(2, "checkpoint is missing", "mirror", t.TempDir(), t.TempDir(), "--follow")

	_, evidence, _ := strings.Cut(strings.TrimSpace(t.want(1, "has forked", "mirror", other.Dir, dir)), "rollbook fork ")
	t.want(1, "forked: one key signed", "fork", evidence, "--policy", t.log.PolicyFile())
	t.want(0, fmt.Sprintf(`"size":%d`, t.log.Checkpoint.Size), "mirror", dir, dir, "--json")

	seen := filepath.Join(evidence, "seen.checkpoint")
	t.check(os.WriteFile(seen, append([]byte("\ufeff"), bytes.ReplaceAll(other.Checkpoint.Note, []byte("\n"), []byte("\r\n"))...), 0o600))
	t.want(1, "forked", "fork", evidence)
	t.check(os.WriteFile(seen, cached.Checkpoint.Note, 0o600))
	t.want(2, "proves no fork", "fork", evidence)

	bundle := filepath.Join(t.log.Dir, "tile", "entries", "001")
	t.check(os.Truncate(bundle, 1000))
	t.want(1, bundle+" is cut short", "mirror", t.log.Dir, t.TempDir())
}

func TestMirrorReplacesNoFileOfItsUser(tt *testing.T) {
	t := mirrorTest{tt, logtest.Build(tt, logtest.Config{Games: 1})}
	own := t.log.Trust.Policy.String() + "# as I trust it\n"
	with := func(dir string, names ...string) string {
		for _, name := range names {
			t.check(os.WriteFile(filepath.Join(dir, name), []byte(own), 0o600))
		}
		return dir
	}
	data := with(t.TempDir(), "keys.json", "settings.json")
	t.want(2, "a ledger's own folder", "mirror", t.log.Dir, data)
	t.want(2, "a ledger's own folder", "mirror", t.log.Dir, filepath.Join(data, "log"))
	t.want(2, "would be replaced", "mirror", t.log.Dir, with(t.TempDir(), "policy"))

	dir := with(t.TempDir(), "index.html")
	t.want(0, "the copy has", "mirror", t.log.Dir, dir)
	policy := filepath.Join(with(dir, "policy"), "policy")
	t.check(rollbook(t, "mirror", t.log.Dir, dir, "--policy", policy).Run())
	if kept, _ := os.ReadFile(policy); string(kept) != own {
		t.Errorf("the trusted policy has become:\n%s", kept)
	}
}

func TestMirrorKilledAtRandomMoments(tt *testing.T) {
	t := mirrorTest{tt, logtest.Build(tt, logtest.Config{Rules: events.RulesDice, Schemes: []events.Scheme{events.SchemeLive}})}
	random, dir := rand.New(rand.NewPCG(5, 6)), t.TempDir()

	// Each kill comes a random time after a random request, so that it finds the
	// mirror fetching, writing or following, however slow the machine is.
	var countdown atomic.Int64
	due := make(chan struct{}, 1)
	files := http.FileServer(http.Dir(t.log.Dir))
	source := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if countdown.Add(-1) == 0 && len(due) == 0 {
			due <- struct{}{}
		}
		files.ServeHTTP(w, r)
	}))
	defer source.Close()

	var before, after int
	for range testenv.Size(12, 200) {
		t.check(t.log.Grow(1 + random.Int64N(1500)))
		countdown.Store(1 + random.Int64N(14))
		c := rollbook(t, append([]string{"mirror", source.URL, dir, "--follow", "--every", "1ms"}, t.log.Flags()...)...)
		t.check(c.Start())
		ended := make(chan error, 1)
		go func() { ended <- c.Wait() }()
		select {
		case err := <-ended:
			t.Fatalf("the mirror has ended by itself: %v", err)
		case <-due:
		}
		<-time.After(time.Duration(random.Int64N(1 << (20 + random.IntN(8)))))
		t.check(c.Process.Kill())
		<-ended

		t.check(logtest.Within(dir, t.log.Dir))
		note, err := os.ReadFile(filepath.Join(dir, "checkpoint"))
		if err == nil {
			t.want(0, `"verified"`, "audit", dir, "--json")
		}
		if bytes.Equal(note, t.log.Checkpoint.Note) {
			after++
		} else {
			before++
		}
		if random.IntN(2) == 0 { // or the next kill finds this one's leftovers
			countdown.Store(0)
			t.want(0, "", "mirror", source.URL, dir)
		}
	}
	t.Logf("%d kills came before the new checkpoint was published, and %d after", before, after)
	t.want(0, "", "mirror", source.URL, dir)
	t.want(0, t.want(0, "", "audit", t.log.Dir, "--json"), "audit", dir, "--json")
}
