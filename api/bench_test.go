package api_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/internal/testenv"
)

var pooled = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 1024}}

// raw sends a body, and checks nothing of its answer.
func (g *server) raw(body string) []byte {
	if g.conn != nil {
		return testenv.Must(g.conn.Request("rollbook.commands."+g.name, []byte(body), patience)).Data
	}
	r := testenv.Must(http.NewRequest(http.MethodPost, g.URL+"/v1/events", strings.NewReader(body)))
	r.Header.Set("Authorization", "Bearer "+g.token)
	resp, err := pooled.Do(r)
	if err != nil {
		panic(err)
	}
	defer resp.Body.Close()
	answer := make([]byte, resp.ContentLength)
	testenv.Must(io.ReadFull(resp.Body, answer))
	return answer
}

// A roller logs rolls, and goes on in a new game when one is full.
type roller struct {
	*server
	game int64
	n    int
}

var rollerMatches atomic.Int64

// insist sends a body until no part of it is refused for the moment, and heeds no Retry-After.
func (r *roller) insist(body string) []byte {
	for {
		answer := r.raw(body)
		if !bytes.Contains(answer, []byte(`"code"`)) {
			return answer
		}
		if !bytes.Contains(answer, []byte(`"retry_after"`)) {
			panic(fmt.Sprintf("%.300s", answer))
		}
	}
}

func (r *roller) makeRoom(count int) {
	if r.game != 0 && r.n+count <= events.MaxRolls {
		return
	}
	seal := fmt.Sprintf(`{"kind":"seal","match":"r%d","number":1,"players":["a","b"],"rules":"dice","house":1}`, rollerMatches.Add(1))
	r.game, r.n = decode[events.Answer](r.t, r.insist(seal)).Entry.I, 1
	r.insist(contribution(r.game, 1, 0))
	r.insist(rolls(r.game, 1, 1))
}

func (r *roller) roll(count int) {
	r.makeRoom(count)
	body := rolls(r.game, r.n+1, r.n+count)
	if count == 1 {
		body = strings.Trim(body, "[]")
	}
	r.insist(body)
	r.n += count
}

func rollers(g *server, count int) []*roller {
	all := make([]*roller, count)
	var ready sync.WaitGroup
	for i := range all {
		all[i] = &roller{server: g}
		ready.Go(func() { all[i].makeRoom(0) })
	}
	ready.Wait()
	return all
}

func (s *site) over(transport, name string) *server {
	if transport == "nats" {
		return s.overNATS(name)
	}
	return s.overHTTP(name)
}

// BenchmarkRolls times durable rolls through each front end, with the client in the same process.
func BenchmarkRolls(b *testing.B) {
	for _, transport := range []string{"http", "nats"} {
		for _, load := range []struct{ callers, each int }{{1, 1}, {64, 1}, {4, 256}} {
			b.Run(fmt.Sprintf("%s/%dx%d", transport, load.callers, load.each), func(b *testing.B) {
				callers := rollers(start(b).over(transport, "site"), load.callers)
				var sent atomic.Int64
				var running sync.WaitGroup
				b.ReportAllocs()
				b.ResetTimer()
				for _, r := range callers {
					running.Go(func() {
						for sent.Add(int64(load.each)) <= int64(b.N) {
							r.roll(load.each)
						}
					})
				}
				running.Wait()
				b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "rolls/s")
			})
		}
	}
}

// BenchmarkFlood times one server's single rolls while another sends arrays of
// 1,000 from many callers, as fast as it is answered.
func BenchmarkFlood(b *testing.B) {
	for _, transport := range []string{"http", "nats"} {
		for _, flooders := range []int{0, 4, 64} {
			b.Run(fmt.Sprintf("%s/flooders=%d", transport, flooders), func(b *testing.B) {
				s := start(b)
				polite := rollers(s.over(transport, "polite"), 1)[0]
				ctx, stop := context.WithCancel(b.Context())
				var flood sync.WaitGroup
				for _, r := range rollers(s.over(transport, "flood"), flooders) {
					flood.Go(func() {
						for ctx.Err() == nil {
							r.roll(events.MaxCommands)
						}
					})
				}
				var times []time.Duration
				before := s.Ledger.Archive().Size()
				for b.Loop() {
					begun := time.Now()
					polite.roll(1)
					times = append(times, time.Since(begun))
				}
				b.ReportMetric(float64(s.Ledger.Archive().Size()-before)/b.Elapsed().Seconds(), "entries/s")
				stop()
				flood.Wait()
				slices.Sort(times)
				b.ReportMetric(times[len(times)/2].Seconds()*1000, "p50-ms")
				b.ReportMetric(times[len(times)*99/100].Seconds()*1000, "p99-ms")
			})
		}
	}
}
