package api_test

import (
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/logtest"
)

// A deafReader is a connection whose buffers are full.
type deafReader struct {
	*httptest.ResponseRecorder
	stuck *atomic.Int64
	gone  <-chan struct{}
}

func (d deafReader) Write([]byte) (int, error) {
	d.stuck.Add(1)
	<-d.gone
	return 0, io.ErrClosedPipe
}

func publishedGame(t *testing.T) *replay {
	r := replayOf(t, logtest.Build(t, logtest.Config{Games: 1}))
	r.growTo(len(r.entries))
	r.publish(false)
	return r
}

func TestReadersWhoDoNotReadHoldNoGate(t *testing.T) {
	t.Parallel()
	const readers = 130 // more than the widest gate lets in
	r := publishedGame(t)
	for _, path := range []string{
		"/games/1", "/", "/games?q=1", "/stats", "/verify.html", "/metrics", "/log/checkpoint",
		"/v1/games/1", "/v1/games/1/record", "/v1/games/1/events", "/v1/events", "/v1/entries", "/v1/games", "/v1/stats",
	} {
		t.Run(path, func(t *testing.T) {
			var stuck atomic.Int64
			var serving sync.WaitGroup
			t.Cleanup(serving.Wait)
			for n := range int64(readers) {
				serving.Go(func() {
					request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, path, nil)
					r.api.ServeHTTP(deafReader{httptest.NewRecorder(), &stuck, t.Context().Done()}, request)
				})
				// One at a time at first, since /metrics refuses a crowd.
				if n < 10 || n == readers-1 {
					testenv.Eventually(t, "each reader is being written to", func() bool { return stuck.Load() > n })
				}
			}
			for _, other := range []string{"/games/1", "/v1/games/1", "/v1/games/1/record", "/v1/entries", "/metrics"} {
				read(t, r.api, "%s", other)
			}
		})
	}
}

// A writeCounter counts the pieces that an answer comes in.
type writeCounter struct {
	*httptest.ResponseRecorder
	writes int
}

func (w *writeCounter) Write(p []byte) (int, error) {
	w.writes++
	return w.ResponseRecorder.Write(p)
}

// The budget sees only the piece being written, and not a compressor that waits behind it.
func TestACompressedAnswerIsWrittenInOnePiece(t *testing.T) {
	t.Parallel()
	r := publishedGame(t)
	for _, path := range []string{"/games/1", "/dice", "/verify.html", "/log/tile/entries/000.p/20"} {
		request := httptest.NewRequest(http.MethodGet, path, nil)
		request.Header.Set("Accept-Encoding", "gzip")
		w := &writeCounter{ResponseRecorder: httptest.NewRecorder()}
		r.api.ServeHTTP(w, request)
		if text := testenv.Must(io.ReadAll(testenv.Must(gzip.NewReader(w.Body)))); w.writes != 1 || string(text) != string(read(t, r.api, "%s", path)) {
			t.Errorf("%s: %d bytes came in %d writes", path, len(text), w.writes)
		}
	}
}
