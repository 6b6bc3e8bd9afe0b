package mirror_test

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"sync/atomic"
	"testing"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/logtest"
	"github.com/rollbook/rollbook/ledger/mirror"
)

// A relay mirrors a log and serves it as a ledger does, and counts the bytes of its answers' bodies.
type relay struct {
	*mirror.Mirror
	url  string
	sent atomic.Int64
}

func newRelay(b *testing.B, l *logtest.Log) *relay {
	r := &relay{Mirror: must(mirror.Open(b.Context(), configOf(b, l.Dir, l)))}
	must(r.Sync(b.Context()))
	handler := r.Archive().Handler()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		handler.ServeHTTP(counter{w, &r.sent}, request)
	}))
	b.Cleanup(func() { server.Close(); testenv.Check(b, r.Close()) })
	r.url = server.URL
	return r
}

type counter struct {
	http.ResponseWriter
	sent *atomic.Int64
}

func (c counter) Write(data []byte) (int, error) {
	c.sent.Add(int64(len(data)))
	return c.ResponseWriter.Write(data)
}

func bytesIn(b *testing.B, dir string) (size int64) {
	testenv.Check(b, fs.WalkDir(os.DirFS(dir), ".", func(_ string, file fs.DirEntry, err error) error {
		if err == nil && !file.IsDir() {
			size += must(file.Info()).Size()
		}
		return err
	}))
	return size
}

// BenchmarkCost gives the figures of docs/mirrors.md. Its games are the dearest:
// signed, witnessed, and with a drand round of its own for each anchor.
func BenchmarkCost(b *testing.B) {
	for _, scheme := range events.Schemes {
		b.Run(string(scheme), func(b *testing.B) {
			rolls := 0.0
			l := logtest.Build(b, logtest.Config{
				Games: 100, Schemes: []events.Scheme{scheme}, Signed: true, Witnessed: true, OwnRounds: true,
				Cheat: func(e *events.Entry) {
					if e.Kind == events.KindRoll {
						rolls++
					}
				},
			})
			r := newRelay(b, l)
			var c mirror.Config
			for b.Loop() {
				c = configOf(b, r.url, l)
				must(run(b, c))
			}
			b.ReportMetric(float64(bytesIn(b, c.Dir))/rolls, "stored-B/roll")
			b.ReportMetric(float64(r.sent.Load())/float64(b.N)/rolls, "fetched-B/roll")
		})
	}
	b.Run("look", func(b *testing.B) {
		l := grown(b, logtest.Config{Witnessed: true}, 128*256) // which leaves level 1 half full
		r := newRelay(b, l)
		m := must(mirror.Open(b.Context(), configOf(b, r.url, l)))
		defer m.Close()
		must(m.Sync(b.Context()))
		r.sent.Store(0)
		const looks = 64 // over one bundle
		for b.Loop() {
			for range looks {
				testenv.Check(b, l.Grow(4))
				must(r.Sync(b.Context()))
				must(m.Sync(b.Context()))
			}
		}
		b.ReportMetric(float64(r.sent.Load())/float64(b.N)/looks, "fetched-B/look")
		b.ReportMetric(float64(len(l.Checkpoint.Note)), "fetched-B/idle-look")
	})
}
