package mirror_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/logtest"
	"github.com/rollbook/rollbook/ledger/tiles"
)

// BenchmarkMirror holds a first run against fetching the same files from a plain
// file server one by one, unchecked, and saving them with no sync.
func BenchmarkMirror(b *testing.B) {
	small := int64(testenv.Size(100_000, 1_000_000))
	for _, size := range []int64{small, 10 * small} {
		b.Run(fmt.Sprint("entries=", size), func(b *testing.B) {
			l := grown(b, logtest.Config{AtOnce: 1024, Rules: events.RulesDice, Schemes: []events.Scheme{events.SchemeSealed}}, size)
			server := httptest.NewServer(http.FileServer(http.Dir(l.Dir)))
			defer server.Close()
			for name, op := range map[string]func(*testing.B){
				"mirror": func(b *testing.B) { must(run(b, configOf(b, server.URL, l))) },
				"fetch":  func(b *testing.B) { fetchUnchecked(b, server.URL, l.Checkpoint.Size) },
			} {
				b.Run(name, func(b *testing.B) {
					for b.Loop() {
						op(b)
					}
					b.ReportMetric(float64(size)*float64(b.N)/b.Elapsed().Seconds(), "entries/s")
				})
			}
		})
	}
}

func fetchUnchecked(b *testing.B, url string, size int64) {
	dir := b.TempDir()
	fetch := func(t tlog.Tile) {
		response, err := http.Get(url + "/" + tiles.Path(t))
		testenv.Check(b, err)
		defer response.Body.Close()
		path := filepath.Join(dir, tiles.Path(t))
		testenv.Check(b, os.MkdirAll(filepath.Dir(path), 0o700))
		file := must(os.Create(path))
		must(io.Copy(file, response.Body))
		testenv.Check(b, file.Close())
	}
	for _, t := range tlog.NewTiles(tiles.Height, 0, size) {
		if fetch(t); t.L == 0 {
			fetch(tiles.At(tiles.BundleLevel, t.N, size))
		}
	}
}
