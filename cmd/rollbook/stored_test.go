package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/internal/testenv"
)

// Each folder of testdata/stored is what one version wrote, and its README says what is in it.
func TestWhatEarlierVersionsStoredIsCarriedOn(t *testing.T) {
	t.Parallel()
	versions, _ := filepath.Glob(filepath.Join(testenv.Root(t), "testdata", "stored", "v*"))
	if len(versions) == 0 {
		t.Fatal("testdata/stored has no version")
	}
	for _, version := range versions {
		t.Run(filepath.Base(version), func(t *testing.T) {
			s := openStored(t, version)
			s.checkRecords()
			before := s.audit()
			s.start()
			s.repeatCommands(before.Size)
			s.finishGames()
			s.stop()
			after := s.audit()
			if was, is := before.Games, after.Games; was.Open == 0 || is.Open != 0 || is.Verified != was.Verified+was.Open {
				t.Errorf("the games were %+v, and are %+v", was, is)
			}
		})
	}
}

// A stored is a copy of what one version wrote.
type stored struct {
	*realLedger
	folder, key, token string
}

func openStored(t *testing.T, version string) *stored {
	folder := t.TempDir()
	s := &stored{realLedger: &realLedger{t: t, data: filepath.Join(folder, "data"), client: http.DefaultClient}, folder: folder}
	s.check(os.CopyFS(folder, os.DirFS(version)))
	s.check(os.Chmod(s.path("data/keys.json"), 0o600)) // git keeps no modes
	var settings struct {
		Key    string
		Beacon struct{ Chain string }
	}
	s.check(json.Unmarshal([]byte(s.read("data/settings.json")), &settings))
	s.key, s.chain, s.token = settings.Key, settings.Beacon.Chain, s.read("token")
	return s
}

func (s *stored) path(name string) string { return filepath.Join(s.folder, name) }

func (s *stored) read(name string) string {
	text, err := os.ReadFile(s.path(name))
	s.check(err)
	return strings.TrimSpace(string(text))
}

// judge requires the verdict verified, under the log's own chain and policy.
func (s *stored) judge(args ...string) string {
	return s.run(append(args, "--json", "--chain", s.chain, "--policy", s.path("data/log/policy"))...)
}

func (s *stored) checkRecords() {
	for _, scheme := range events.Schemes {
		grade := verify.Proven
		if scheme == events.SchemeLive {
			grade = verify.Asserted
		}
		s.judge("verify", s.path(fmt.Sprintf("records/%s.json", scheme)), "--require", grade.String())
	}
}

type auditReport struct {
	verify.Counts
	Size int64
}

func (s *stored) audit() (report auditReport) {
	s.check(json.Unmarshal([]byte(s.judge("audit", s.data)), &report))
	return report
}

// start runs the beacon, the witness and the ledger, each on its folder.
func (s *stored) start() {
	relay := strings.Fields(s.service("beacon", "--data", s.path("beacon")))[1]
	witness := s.service("witness", "--data", s.path("witness"), "--log", s.key)
	s.check(os.WriteFile(s.path("policy"), fmt.Appendf(nil, "%squorum %s\n", witness, strings.Fields(witness)[1]), 0o600))
	s.serve("--drand", relay, "--policy", s.path("policy"))
}

// service returns the line that a command prints once it listens.
func (s *stored) service(args ...string) string {
	c := rollbook(s.t, append(args, "--listen", "127.0.0.1:0")...)
	c.Stderr = s.t.Output()
	out, err := c.StdoutPipe()
	s.check(errors.Join(err, c.Start()))
	s.t.Cleanup(func() { _ = c.Wait() })
	line, err := bufio.NewReader(out).ReadString('\n')
	s.check(err)
	return line
}

// repeatCommands also shows that pseudonyms are derived as they were: a seal would else be a conflict.
func (s *stored) repeatCommands(size int64) {
	for command := range strings.Lines(s.read("sent.ndjson")) {
		if e := s.publish(s.token, "%s", command); e.I >= size {
			s.t.Errorf("%s is logged a second time, as %s", command, e.Raw)
		}
	}
	if status, answer := s.call("/v1/events", s.read("revoked-token"), exampleSeal); status != http.StatusUnauthorized {
		s.t.Errorf("a revoked token gets %d, %s", status, answer)
	}
}

// finishGames also shows that seeds are derived as they were: a reveal would else not open its commitment.
func (s *stored) finishGames() {
	for command := range strings.Lines(s.read("next.ndjson")) {
		if e := s.publish(s.token, "%s", command); e.Kind == events.KindReveal {
			record := fmt.Sprintf("%s/v1/games/%d/record", s.url, e.Game)
			testenv.Eventually(s.t, "the witness has cosigned "+record, func() bool {
				return rollbook(s.t, "verify", record, "--chain", s.chain, "--policy", s.path("policy")).Run() == nil
			})
		}
	}
}
