package witness

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/internal/testenv"
)

// hosts carries requests to handlers with no network, so that tests can run in
// synctest's bubble, whose clock moves only while all goroutines wait.
type hosts map[string]http.Handler

func (h hosts) RoundTrip(r *http.Request) (*http.Response, error) {
	if h[r.URL.Host] == nil {
		return nil, errors.New("connection refused")
	}
	w := httptest.NewRecorder()
	h[r.URL.Host].ServeHTTP(w, r)
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	return w.Result(), nil
}

// A manner stands between the ledger and a true witness.
type manner func(*Server) http.Handler

func after(delay time.Duration) manner {
	return func(s *Server) http.Handler {
		var open atomic.Int32
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			defer open.Add(-1)
			if open.Add(1) > 1 {
				panic("requests pile up")
			}
			select {
			case <-time.After(delay):
				s.Handler().ServeHTTP(w, r)
			case <-r.Context().Done():
			}
		})
	}
}

func says(status int, body string) manner {
	return func(*Server) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, body, status) })
	}
}

const ping = 10 * time.Millisecond

var (
	honest = after(ping)
	silent = after(time.Hour)
)

func down(*Server) http.Handler { return nil }

func postdating(s *Server) http.Handler {
	s.clock.now = func() time.Time { return time.Now().Add(time.Minute) }
	return s.Handler()
}

// A scene is a log whose policy asks for two of the witnesses w0, w1 and w2.
type scene struct {
	*Group
	testLog
	servers []*Server
	logged  bytes.Buffer
}

func stage(t *testing.T, name string, manners [3]manner, test func(*testing.T, *scene)) {
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			s, routes, policy := &scene{testLog: newLog("log.example")}, hosts{}, ""
			for i, manner := range manners {
				name := fmt.Sprint("w", i)
				server := open(t, Config{Name: name, Logs: []string{s.vkey}})
				s.servers, routes[name] = append(s.servers, server), manner(server)
				policy += server.PolicyLine("http://"+name+"/") + "\n"
			}
			defer time.Sleep(2 * requestTimeout) // stragglers end
			s.Group = NewGroup(testenv.Must(trust.ParsePolicy([]byte(policy+"group two 2 w0 w1 w2\nquorum two"))),
				slog.New(slog.NewTextHandler(&s.logged, nil)), prometheus.NewRegistry())
			for _, w := range s.remotes {
				w.web.Transport = routes
			}
			test(t, s)
		})
	})
}

// cosign wants an answer about the quorum within some time, and a note that bears it out.
func (s *scene) cosign(t *testing.T, c trust.Checkpoint, want bool, within time.Duration) trust.Checkpoint {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	start := time.Now()
	c, quorum := s.Cosign(ctx, c, s.testLog)
	if met, _ := s.policy.Quorum(c); quorum != want || met != want || time.Since(start) > within {
		t.Fatalf("quorum %v after %v, want %v within %v:\n%s", quorum, time.Since(start), want, within, c.Note)
	}
	lines := 5 // the log's own
	for _, w := range s.remotes {
		if _, ok := w.Verify(c, c.Note); ok {
			lines++
		}
	}
	if bytes.Count(c.Note, []byte("\n")) != lines {
		t.Fatalf("the note has a line that is false or repeated:\n%s", c.Note)
	}
	return c
}

func (s *scene) count(witness string, o outcome) float64 {
	return testutil.ToFloat64(s.metrics.requests.WithLabelValues(witness, string(o)))
}

func TestABadWitnessDelaysNothingAndShows(t *testing.T) {
	for name, c := range map[string]struct {
		manner
		outcome
	}{
		"down":               {down, away},
		"silent":             {silent, away},
		"slow":               {after(700 * time.Millisecond), busy},
		"broken":             {says(500, "oops"), refused},
		"claims more":        {says(409, "1000000"), ahead},
		"claims the same":    {says(409, "0"), refused},
		"claims nonsense":    {says(409, "-1"), refused},
		"talks without end":  {says(200, strings.Repeat("x", 2*largestBody)), invalid},
		"postdates":          {postdating, postdated},
		"signs another tree": {signsAnotherTree, invalid},
		"changes its mind":   {changesItsMind, behind},
	} {
		stage(t, name, [3]manner{c.manner, honest, honest}, func(t *testing.T, s *scene) {
			for size := int64(10); size < 70; size++ {
				if _, by := s.policy.Quorum(s.cosign(t, s.at(size), true, ping)); by > time.Now().Unix() {
					t.Fatalf("the quorum is dated %d s ahead", by-time.Now().Unix())
				}
				time.Sleep(100 * time.Millisecond)
			}
			synctest.Wait()
			if bad, good := s.count("w0", c.outcome), s.count("w1", cosigned); bad == 0 || good != 60 {
				t.Errorf("%v times %s, and %v times cosigned", bad, c.outcome, good)
			}
			if lines := strings.Count(s.logged.String(), "\n"); lines > 1 {
				t.Errorf("one trouble was logged %d times:\n%s", lines, &s.logged)
			}
		})
	}
}

func signsAnotherTree(s *Server) http.Handler {
	return answer(func(*http.Request) ([]byte, error) { return s.cosign(trust.Checkpoint{Origin: "log.example"}) })
}

func changesItsMind(*Server) http.Handler {
	var size conflict
	return answer(func(*http.Request) ([]byte, error) {
		size = (size + 1) % 7
		return nil, size
	})
}

func TestQuorum(t *testing.T) {
	stage(t, "out of reach is said at once", [3]manner{down, down, silent}, func(t *testing.T, s *scene) {
		s.cosign(t, s.at(5), false, 0)
	})
	stage(t, "what came by the deadline is kept", [3]manner{honest, down, after(1500 * time.Millisecond)}, func(t *testing.T, s *scene) {
		partly := s.cosign(t, s.at(5), false, time.Second)
		if len(partly.Note) == len(s.at(5).Note) {
			t.Error("the one cosignature was dropped")
		}
		s.cosign(t, partly, true, time.Second/2)
		if s.cosign(t, s.at(5), true, 0); s.count("w2", cosigned) != 1 {
			t.Error("a witness was asked twice for one checkpoint")
		}
	})
	stage(t, "a busy witness is asked when it is free", [3]manner{honest, honest, after(300 * time.Millisecond)}, func(t *testing.T, s *scene) {
		s.cosign(t, s.at(5), true, ping)
		testenv.Must(0, s.servers[0].Close())
		s.cosign(t, s.at(9), true, 600*time.Millisecond)
	})
	stage(t, "a postdated one is better than none", [3]manner{postdating, honest, silent}, func(t *testing.T, s *scene) {
		s.cosign(t, s.at(5), true, ping+timelyWait)
	})
	stage(t, "unreadable hashes blame no witness", [3]manner{honest, honest, down}, func(t *testing.T, s *scene) {
		s.cosign(t, s.at(5), true, ping)
		broken := tlog.HashReaderFunc(func([]int64) ([]tlog.Hash, error) { return nil, errors.New("unreadable") })
		if _, quorum := s.Cosign(t.Context(), s.at(9), broken); quorum || s.count("w0", refused) != 0 {
			t.Error("a checkpoint was sent with no proof")
		}
		s.cosign(t, s.at(9), true, ping)
	})
	stage(t, "a second log gets none", [3]manner{honest, honest, honest}, func(t *testing.T, s *scene) {
		s.cosign(t, s.at(5), true, ping)
		s.testLog = s.forkAt(3)
		for _, size := range []int64{4, 5, 9} {
			time.Sleep(time.Second)
			s.cosign(t, s.at(size), false, ping)
		}
	})
}

func TestAfterARestart(t *testing.T) {
	stage(t, "sizes are found", [3]manner{honest, honest, down}, func(t *testing.T, s *scene) {
		expect(t, s.servers[0], s.step(0, 7), 200)
		got := s.Holdings(t.Context(), s.at(0))
		if got[0].Size != 7 || !bytes.HasPrefix(got[0].Note, s.at(7).Note) || got[0].Err != nil ||
			got[1].Size != 0 || got[1].Err != nil || got[2].Name != "w2" || got[2].Err == nil {
			t.Errorf("holdings: %+v", got)
		}
		s.cosign(t, s.at(20), true, 2*ping)
	})
}

func TestNoPolicyNeedsNobody(t *testing.T) {
	l := newLog("log.example")
	if c, quorum := NewGroup(nil, nil, nil).Cosign(t.Context(), l.at(5), l); !quorum || !bytes.Equal(c.Note, l.at(5).Note) {
		t.Errorf("quorum %v with\n%s", quorum, c.Note)
	}
}

func TestANameNeedNotBeUTF8(t *testing.T) {
	l := newLog("log.example")
	key := open(t, Config{Name: "w", Logs: []string{l.vkey}}).Key()
	policy := testenv.Must(trust.ParsePolicy([]byte("witness \xec\xfb " + key + "\nquorum \xec\xfb")))
	g := NewGroup(policy, nil, prometheus.NewRegistry())
	if _, quorum := g.Cosign(t.Context(), l.at(5), l); quorum || testutil.ToFloat64(g.metrics.requests.WithLabelValues("?", string(away))) != 1 {
		t.Error("a witness with no URL must count as away")
	}
}

func TestANoteNeverGrowsPastWhatCanBeRead(t *testing.T) {
	for others, want := range map[int]bool{trust.MaxSignatures - 3: true, trust.MaxSignatures - 2: false} {
		stage(t, fmt.Sprint(others), [3]manner{honest, honest, down}, func(t *testing.T, s *scene) {
			c, quorum := s.Cosign(t.Context(), s.at(5).With(bytes.Repeat([]byte("— other.example AAAAAAAA\n"), others)), s.testLog)
			_, err := trust.Peek(c.Note)
			if met, _ := s.policy.Quorum(c); err != nil || quorum != want || met != want {
				t.Errorf("quorum %v, and %v in the note, want %v; %v", quorum, met, want, err)
			}
		})
	}
}

// BenchmarkCosign times one durable cosignature over loopback.
func BenchmarkCosign(b *testing.B) {
	l := newLog("log.example")
	s := testenv.Must(Open(b.Context(), Config{Dir: b.TempDir(), Name: "w", Logs: []string{l.vkey}}))
	defer s.Close()
	server := httptest.NewServer(s.Handler())
	defer server.Close()
	g := NewGroup(testenv.Must(trust.ParsePolicy([]byte(s.PolicyLine(server.URL)+"\nquorum w"))), nil, nil)
	for size := int64(200); b.Loop(); size++ {
		l.hashes = append(l.hashes, testenv.Must(tlog.StoredHashes(size, nil, l))...)
		if _, quorum := g.Cosign(b.Context(), l.at(size+1), l); !quorum {
			b.Fatal("no quorum")
		}
	}
}
