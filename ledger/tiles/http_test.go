package tiles

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/internal/testenv"
)

func serve(t *testing.T, h http.Handler) string {
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	return server.URL
}

func TestAURLIsThePrefixOrTheRoot(t *testing.T) {
	dir, w := write(t, 300)
	for name, elsewhere := range map[string]http.HandlerFunc{
		"404":    http.NotFound,
		"403":    func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) },
		"a page": func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "\n<!doctype html>") },
	} {
		mux := http.NewServeMux()
		mux.Handle("/", elsewhere)
		mux.Handle("/log/", http.StripPrefix("/log", http.FileServer(http.Dir(dir))))
		root := serve(t, mux)
		for _, path := range []string{"", "/", "/log", "/log/", "/log/checkpoint"} {
			if err := readAll(t.Context(), testenv.Must(Open(root+path)).Tree(w.Tree().Head())); err != nil {
				t.Errorf("%q beside %s: %v", path, name, err)
			}
		}
		if _, err := testenv.Must(Open(root + "/other")).Checkpoint(t.Context()); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("no log beside %s: %v", name, err)
		}
	}
}

func TestAPageInAFilesPlaceIsNoFault(t *testing.T) {
	dir, _ := write(t, 1)
	var down atomic.Bool
	r := testenv.Must(Open(serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if down.Load() {
			_, _ = io.WriteString(w, "<!DOCTYPE html><title>Back soon</title>")
		} else {
			http.ServeFile(w, r, filepath.Join(dir, CheckpointFile))
		}
	}))))
	testenv.Must(r.Checkpoint(t.Context()))
	down.Store(true)
	_, noNote := r.Checkpoint(t.Context())
	_, noTile := r.Tile(t.Context(), At(0, 0, 1))
	_, noBundle := r.Bundle(t.Context(), 0, 1)
	for _, err := range []error{noNote, noTile, noBundle} {
		if !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), "web page") {
			t.Error(err)
		}
	}
}

func TestAPrunedPartialTileIsCutFromAWiderOne(t *testing.T) {
	dir, w := write(t, 100)
	old := w.Tree().Head()
	testenv.Must(w.Append(entries(100, 200)))
	testenv.Check(t, errors.Join(os.Remove(filepath.Join(dir, "tile/0/000.p/100")), os.Remove(filepath.Join(dir, "tile/entries/000.p/100"))))
	testenv.Check(t, readAll(t.Context(), testenv.Must(Open(dir)).Tree(old)))

	testenv.Must(w.Append(entries(200, 300)))
	testenv.Check(t, w.Prune(t.Context(), 0, 300))
	testenv.Check(t, readAll(t.Context(), testenv.Must(Open(serve(t, http.FileServer(http.Dir(dir))))).Tree(old)))
}

func TestReaderObeysRetryAfterAndOutlastsFailures(t *testing.T) {
	var calls atomic.Int64
	var asked atomic.Pointer[time.Time]
	url := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		switch now := time.Now(); calls.Add(1) {
		case 1:
			w.WriteHeader(http.StatusBadGateway)
		case 2:
			w.Header().Set("Content-Length", "100")
			_, _ = io.WriteString(w, "broken off")
		case 3:
			asked.Store(&now)
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusTooManyRequests)
		case 4:
			if waited := now.Sub(*asked.Load()); waited < time.Second {
				t.Errorf("asked again after %v", waited)
			}
			_, _ = io.WriteString(w, "note")
		default:
			w.Header().Set("Retry-After", now.Add(time.Hour).UTC().Format(http.TimeFormat))
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	r := testenv.Must(Open(url))
	if note, err := r.Checkpoint(t.Context()); string(note) != "note" {
		t.Fatalf("%q, %v", note, err)
	}
	for range 2 {
		if _, err := r.Checkpoint(t.Context()); !errors.As(err, new(*BusyError)) || calls.Load() != 5 {
			t.Errorf("after %d calls: %v", calls.Load(), err)
		}
	}
}

func TestReaderBoundsAnEndlessAnswer(t *testing.T) {
	r := testenv.Must(Open(serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		for z, err := gzip.NewWriter(w), error(nil); err == nil; {
			_, err = z.Write(make([]byte, 1<<16))
		}
	}))))
	if _, err := r.Checkpoint(t.Context()); err == nil || !strings.Contains(err.Error(), "too many") {
		t.Error(err)
	}
	for level := BundleLevel; level <= 0; level++ {
		if _, err := r.Tile(t.Context(), At(level, 0, Width)); !errors.As(err, new(*events.Fault)) || !strings.Contains(err.Error(), "too long") {
			t.Error(err)
		}
	}
}

func TestReaderDoesNotBelieveAContentLength(t *testing.T) {
	r := testenv.Must(Open(serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "9223372036854775807")
		_, _ = w.Write(make([]byte, maxText+1))
	}))))
	if _, err := r.Checkpoint(t.Context()); err == nil || !strings.Contains(err.Error(), "too many") {
		t.Error(err)
	}
}

func TestMessagesShowNoPassword(t *testing.T) {
	url := strings.Replace(serve(t, http.NotFoundHandler()), "//", "//ann:secret@", 1)
	if _, err := testenv.Must(Open(url)).Checkpoint(t.Context()); err == nil || strings.Contains(err.Error(), "secret") {
		t.Error(err)
	}
}

func TestHandler(t *testing.T) {
	dir, w := write(t, 600, 1100)
	clean, _ := write(t, 77, 600)
	testenv.Check(t, os.WriteFile(filepath.Join(dir, PolicyFile), []byte("quorum none\n"), 0o600))
	testenv.Check(t, damages["flipped"](filepath.Join(dir, "tile/entries/001")))
	h := Handler(func() Published { return Published{[]byte("note"), 600, w.Tree()} }, quiet)
	get := func(path, encoding string, status int) *httptest.ResponseRecorder {
		t.Helper()
		request, response := httptest.NewRequest(http.MethodGet, path, nil), httptest.NewRecorder()
		request.Header.Set("Accept-Encoding", encoding)
		h.ServeHTTP(response, request)
		header, isTile := response.Header(), status == http.StatusOK && strings.HasPrefix(path, "/tile")
		caching, contentType := "no-store", "text/plain; charset=utf-8"
		if isTile {
			caching, contentType = "public, max-age=31536000, immutable", "application/octet-stream"
		}
		if response.Code != status || header.Get("Access-Control-Allow-Origin") != "*" ||
			header.Get("Cache-Control") != caching || header.Get("Content-Type") != contentType {
			t.Errorf("%s: %d %v", path, response.Code, header)
		}
		return response
	}

	if note, policy := get("/checkpoint", "", 200).Body, get("/policy", "", 200).Body; note.String() != "note" || policy.String() != "quorum none\n" {
		t.Errorf("the checkpoint is %q, and the policy %q", note, policy)
	}
	for _, path := range []string{"/tile/0/000", "/tile/1/000.p/2", "/tile/0/000.p/77", "/tile/entries/000.p/77", "/tile/entries/002.p/88"} {
		if !bytes.Equal(get(path, "", 200).Body.Bytes(), testenv.Must(os.ReadFile(filepath.Join(clean, path)))) {
			t.Errorf("%s differs", path)
		}
	}
	packed := get("/tile/entries/000", "gzip", 200)
	if got := testenv.Must(io.ReadAll(testenv.Must(gzip.NewReader(packed.Body)))); !bytes.Equal(got, testenv.Must(os.ReadFile(filepath.Join(clean, "tile/entries/000")))) {
		t.Error("the compressed bundle differs")
	}
	for _, path := range []string{"/tile/0/002", "/tile/entries/002.p/89", "/tile/entries/003", "/tile/1/000.p/4", "/tile/9/000.p/1", "/tile/", "/../signed"} {
		get(path, "", 404)
	}
	get("/tile/entries/001", "", 500)
}
