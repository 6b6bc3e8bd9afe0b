package tiles

import (
	"errors"
	"io/fs"
	"log/slog"
	"net/http"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzhttp"
	"github.com/klauspost/compress/gzip"
	"golang.org/x/mod/sumdb/tlog"
)

// A Published is what a log shows at one moment.
type Published struct {
	Note []byte // the signed checkpoint; nil if there is none yet
	Size int64  // of that checkpoint
	Tree *Tree  // of that size or a later one
}

// Handler serves /checkpoint, /policy and /tile/… of whatever current returns.
// It checks each tile before it sends it, sends none past the checkpoint, and
// has the partial tiles of every size up to there.
func Handler(current func() Published, log *slog.Logger) http.Handler {
	compress, _ := gzhttp.NewWrapper(gzhttp.CompressionLevel(gzip.BestSpeed), gzhttp.MinSize(1)) // the options are valid
	h := handler{current, log}
	bundles := compress(h)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, "entries") { // hashes do not compress
			bundles(w, r)
		} else {
			h.ServeHTTP(w, r)
		}
	})
}

type handler struct {
	current func() Published
	log     *slog.Logger
}

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Access-Control-Allow-Origin", "*")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cache-Control", "no-store") // also of a 404, since that tile may be yet to come
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		header.Set("Allow", "GET, HEAD")
		http.Error(w, "a log can only be read", http.StatusMethodNotAllowed)
		return
	}

	published, path := h.current(), strings.TrimPrefix(r.URL.Path, "/")
	contentType, data, err := "text/plain; charset=utf-8", published.Note, error(nil)
	switch tile, isTile := ParsePath(path); {
	case isTile && published.has(tile):
		contentType = "application/octet-stream"
		if data, err = published.Tree.Tile(r.Context(), tile); err == nil {
			header.Set("Cache-Control", "public, max-age=31536000, immutable")
		}
	case path == PolicyFile:
		data, err = published.Tree.reader.Policy(r.Context())
	case path != CheckpointFile || published.Note == nil:
		err = fs.ErrNotExist
	}

	switch {
	case err == nil:
		header.Set("Content-Type", contentType)
		header.Set("Content-Length", strconv.Itoa(len(data)))
		_, _ = w.Write(data) // a reader that has left needs no answer
	case errors.Is(err, fs.ErrNotExist):
		http.Error(w, "the log has no such file; it has checkpoint, and the tiles of that checkpoint", http.StatusNotFound)
	case r.Context().Err() == nil:
		h.log.Error("cannot serve a file of the log", "path", path, "error", err)
		http.Error(w, path+" is damaged in this copy of the log; try a mirror", http.StatusInternalServerError)
	}
}

func (p Published) has(t tlog.Tile) bool { return t.W <= At(t.L, t.N, p.Size).W }
