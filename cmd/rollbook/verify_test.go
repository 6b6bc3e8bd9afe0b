package main

import (
	"bufio"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/logtest"
)

func TestVerifyAndAuditAtURLs(t *testing.T) {
	mux := http.NewServeMux()
	mux.Handle("/log/", http.FileServer(http.Dir(filepath.Join(conformanceDir, "sealed"))))
	mux.HandleFunc("/v1/games/{id}/record", func(w http.ResponseWriter, r *http.Request) {
		if r.PathValue("id") == "99" {
			http.Error(w, `{"detail":"no game 99"}`, http.StatusNotFound)
			return
		}
		http.ServeFile(w, r, filepath.Join(conformanceDir, "sealed", "record.json"))
	})
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<!doctype html>") })
	server := httptest.NewServer(mux)
	defer server.Close()
	for _, c := range []struct {
		args   string
		status int
		want   string
	}{
		{"verify URL/v1/games/13/record", 0, "verified: game 13"},
		{"verify URL/v1/games/13/record --require signed", 3, "below the signed"},
		{"verify URL/v1/games/12/record", 2, "asked for game 12, and sent the record of game 13"},
		{"verify URL/v1/games/99/record", 2, `404 Not Found, "no game 99"`},
		{"verify URL/games/13?lang=ru", 2, "run: rollbook verify URL/v1/games/13/record"},
		{"verify URL/v1/games/13", 2, "run: rollbook verify URL/v1/games/13/record"},
		{"verify URL", 2, "is a log, not a record"},
		{"verify URL/log/", 2, "is a log, not a record"},
		{"verify URL/stats", 2, "a web page"},
		{"verify sealed/record.json --policy URL/log/policy", 2, "takes a file"},
		{"audit URL", 0, "verified: the log"},
		{"audit URL/log/", 0, "verified: the log"},
		{"audit URL/games/13", 2, "give URL for the log"},
		{"record URL 13", 0, `"format":"rollbook/v1 record"`},
	} {
		stdout, stderr, status := runOnCases(t, nil, strings.Fields(strings.ReplaceAll(c.args, "URL", server.URL))...)
		if output := strings.ReplaceAll(string(stdout)+stderr, server.URL, "URL"); status != c.status || !strings.Contains(output, c.want) {
			t.Errorf("%s: exit status %d, %s", c.args, status, output)
		}
	}
}

func TestAuditFollowsAndGoesOnWhereItStopped(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a test cannot send Ctrl-C to a process on Windows")
	}
	log := logtest.Build(t, logtest.Config{Games: 2, Rules: events.RulesDice, Seal: func(_ int, c *events.Command) string {
		c.Match = "same"
		return ""
	}})
	home := t.TempDir()
	for _, want := range []string{`{"game":2,"server":"club","fault":"duplicate","entry":2,`, `"fault":"duplicate"`} {
		c := rollbook(t, append([]string{"audit", log.Dir, "--follow", "--every", "10ms", "--listen", "127.0.0.1:0"}, log.Flags()...)...)
		c.Env = append(os.Environ(), "HOME="+home, "XDG_CACHE_HOME="+home)
		var stdout strings.Builder
		c.Stdout = &stdout
		stderr, err := c.StderrPipe()
		if err != nil || c.Start() != nil {
			t.Fatal("cannot start the monitor", err)
		}
		first, _ := bufio.NewReader(stderr).ReadString('\n')
		testenv.Eventually(t, "a finding in the metrics", func() bool {
			response, err := http.Get(regexp.MustCompile(`http://\S+`).FindString(first))
			if err != nil {
				t.Fatal(first, err)
			}
			defer response.Body.Close()
			metrics, _ := io.ReadAll(response.Body)
			return strings.Contains(string(metrics), `rollbook_audit_findings_total{fault="duplicate"} 1`+"\n")
		})
		if err := c.Process.Signal(os.Interrupt); err != nil {
			t.Fatal(err)
		}
		if err := c.Wait(); err != nil || strings.Count(stdout.String(), "\n") != 1 || !strings.Contains(stdout.String(), want) {
			t.Fatalf("%v, with the findings\n%s", err, &stdout)
		}
		if err := log.Play(1, 0); err != nil {
			t.Fatal(err)
		}
	}
}
