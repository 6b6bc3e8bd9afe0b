package main

import (
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/logtest"
	"github.com/rollbook/rollbook/projector/localpg/pgtest"
)

// auditInSQL spells the rows as `rollbook audit --json` spells a log.
const auditInSQL = `SELECT json_build_object(
	'size', (SELECT size FROM rollbook.log),
	'games', json_build_object(
		'verified', count(*) FILTER (WHERE verdict = 'verified'), 'failed', count(*) FILTER (WHERE verdict = 'failed'),
		'withheld', count(*) FILTER (WHERE verdict = 'withheld'), 'open', count(*) FILTER (WHERE verdict = 'open')),
	'precedence', json_build_object(
		'proven', count(*) FILTER (WHERE precedence = 'proven'), 'signed', count(*) FILTER (WHERE precedence = 'signed'),
		'asserted', count(*) FILTER (WHERE precedence = 'asserted' AND verdict = 'verified')),
	'findings', coalesce(json_agg(json_build_object('game', game, 'entry', fault_entry, 'fault', fault) ORDER BY game)
		FILTER (WHERE verdict = 'failed'), '[]'))
	FROM rollbook.games`

func connectTo(t *testing.T, url string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close(t.Context()) })
	return conn
}

func TestConformanceLogsProjectWithTheirVerdicts(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	conn := connectTo(t, url)
	for _, c := range conformanceCases(t) {
		if c.Args[0] != "audit" {
			continue
		}
		t.Run(c.Name, func(t *testing.T) {
			// With no cursor the database is nobody's, and --rebuild empties the rest.
			_, _ = conn.Exec(t.Context(), `DELETE FROM rollbook_store.cursor`) // the first case makes the table
			flags := slices.DeleteFunc(slices.Clone(c.Args[1:]), func(arg string) bool { return arg == "--json" })
			stdout, stderr, status := runOnCases(t, nil, append([]string{"project", "--rebuild", "--postgres", url}, flags...)...)
			if strings.HasSuffix(c.Name, "upgraded") {
				c.Exit = int(exitUnusable) // a failed game settles an audit, but leaves this job undone
			}
			if c.Want["fault"] != nil || c.Exit == int(exitUnusable) {
				if status != c.Exit || strings.Count(stderr, "\n") != 1 {
					t.Errorf("exit status %d, not %d, with %q", status, c.Exit, stderr)
				}
				return
			}
			if status != 0 || !strings.HasSuffix(string(stdout), "The log is "+c.Want["verdict"].(string)+".\n") {
				t.Fatalf("exit status %d: %s%s", status, stdout, stderr)
			}
			delete(c.Want, "verdict")
			delete(c.Want, "pinned")
			var got any
			if err := conn.QueryRow(t.Context(), auditInSQL).Scan(&got); err != nil || !conforms("", got, c.Want) {
				t.Errorf("got  %v\nwant %v (%v)", got, c.Want, err)
			}
		})
	}
}

func TestProjectFollowsUntilInterrupted(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a process cannot be sent Ctrl-C")
	}
	t.Parallel()
	url, l := pgtest.URL(t), logtest.Build(t, logtest.Config{Games: 2})
	conn := connectTo(t, url)
	follower := rollbook(t, "project", l.Dir, "--postgres", url, "--follow")
	follower.Stderr = os.Stderr
	if err := follower.Start(); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		if err := l.Grow(100); err != nil {
			t.Fatal(err)
		}
		testenv.Eventually(t, "the database has the new entries", func() bool {
			var size int64
			return conn.QueryRow(t.Context(), `SELECT size FROM rollbook.log`).Scan(&size) == nil && size == l.Checkpoint.Size
		})
	}
	if err := follower.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if err := follower.Wait(); err != nil {
		t.Error(err)
	}

	other := logtest.Build(t, logtest.Config{Seed: 1, Games: 1})
	for _, flag := range []string{"--follow", "--rebuild"} {
		_, stderr, status := runOnCases(t, nil, "project", other.Dir, "--postgres", url, flag)
		if status != int(exitUnusable) || !strings.Contains(stderr, "the database holds the log") {
			t.Errorf("another log with %s: exit status %d, %s", flag, status, stderr)
		}
	}
}
