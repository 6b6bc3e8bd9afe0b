package main

import (
	"bufio"
	"crypto/rand"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"

	"golang.org/x/mod/sumdb/note"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/ledger/devbeacon"
)

// announced starts a server on a free port, and returns the words of its first line.
func announced(t *testing.T, args ...string) (*exec.Cmd, []string) {
	t.Helper()
	c := rollbook(t, append(args, "--listen", "127.0.0.1:0")...)
	c.Stderr = t.Output()
	out, err := c.StdoutPipe()
	if err == nil {
		err = c.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Wait() })
	line, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	return c, strings.Fields(line)
}

func TestWitnessAndBeacon(t *testing.T) {
	skey, vkey, _ := note.GenerateKey(rand.Reader, "dice.example/log")
	signer, _ := note.NewSigner(skey)
	offer := func(url string, root events.Hash, want int) {
		t.Helper()
		c, _ := trust.Sign(signer, 3, root)
		response, err := http.Post(url+"/add-checkpoint", "", strings.NewReader("old 0\n\n"+string(c.Note)))
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		if body, _ := io.ReadAll(response.Body); response.StatusCode != want {
			t.Fatalf("%s %q, want %d", response.Status, body, want)
		}
	}
	beacon, drandFlags := announced(t, "beacon", "--data", t.TempDir())
	args := append([]string{"witness", "--data", t.TempDir(), "--log", vkey + "\r"}, drandFlags...)

	first, line := announced(t, args...)
	if _, err := trust.ParsePolicy([]byte(strings.Join(line, " ") + "\nquorum " + line[1])); err != nil {
		t.Fatalf("%q: %v", line, err)
	}
	offer(line[3], events.Hash{1}, http.StatusOK)
	if err := first.Process.Kill(); err != nil || first.Wait() == nil {
		t.Fatalf("the witness was not killed: %v", err)
	}
	second, again := announced(t, args...)
	if again[2] != line[2] {
		t.Errorf("the key was %s and is %s", line[2], again[2])
	}
	offer(again[3], events.Hash{2}, http.StatusConflict)

	ahead, _ := devbeacon.New([32]byte{}, time.Now(), time.Second, func() time.Time { return time.Now().Add(time.Hour) })
	relay := httptest.NewServer(ahead.Handler())
	defer relay.Close()
	_, late := announced(t, "witness", "--data", t.TempDir(), "--log", vkey, "--drand", relay.URL, "--chain", ahead.Chain().Hash.String())
	offer(late[3], events.Hash{1}, http.StatusServiceUnavailable)

	if runtime.GOOS == "windows" {
		return // one process cannot send another a Ctrl-C
	}
	for _, c := range []*exec.Cmd{second, beacon} {
		if err := c.Process.Signal(os.Interrupt); err != nil || c.Wait() != nil {
			t.Errorf("%s after Ctrl-C: %v, %v", c.Args[1], c.ProcessState, err)
		}
	}
}
