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
	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/logtest"
	"github.com/rollbook/rollbook/projector/mat"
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

func TestVerifyComparesATranscript(t *testing.T) {
	record, err := verify.ParseRecord([]byte(projectText(t, "testdata", "conformance", "backgammon", "record.json")))
	if err != nil {
		t.Fatal(err)
	}
	entries, _ := record.Parse()
	var played strings.Builder
	if err := mat.Write(&played, [][]*events.Entry{entries}); err != nil {
		t.Fatal(err)
	}
	third := regexp.MustCompile(`(?m)^ *3\) +(\d\d):`).FindStringSubmatchIndex(played.String())
	misremembered := []byte(played.String())
	misremembered[third[2]] = '1' + (misremembered[third[2]]-'0')%6
	path := filepath.Join(t.TempDir(), "match.mat")
	for _, c := range []struct {
		transcript, args string
		status           int
		want             string
	}{
		{played.String(), "backgammon/record.json", 0, "agrees with the record (rolls: 87, moves: 87, cube actions: 4)"},
		{played.String(), "backgammon/record.json --json", 0, `"mat":{"agrees":true`},
		{string(misremembered), "backgammon/record.json", 1, "differs from the record on line"},
		{string(misremembered), "backgammon/record.json --json --require proven", 1, `"mat":{"agrees":false`},
		{played.String(), "backgammon-live/record.json", 1, "disagree"},
		{played.String(), "copy-framed/record.json", 1, "blames nobody"},
		{"1. e4 e5", "backgammon/record.json", 2, "not a .mat transcript"},
	} {
		if err := os.WriteFile(path, []byte(c.transcript), 0o600); err != nil {
			t.Fatal(err)
		}
		stdout, stderr, status := runOnCases(t, nil, append([]string{"verify", "--mat", path}, strings.Fields(c.args)...)...)
		if output := string(stdout) + stderr; status != c.status || !strings.Contains(output, c.want) {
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
