package pages

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"net/http"
	"time"
)

//go:embed static templates text check.py
var embedded embed.FS

// A file is served as it was built.
type file struct {
	content   []byte
	mediaType string
	version   string // changes with the content
}

const (
	htmlType   = "text/html; charset=utf-8"
	scriptType = "text/javascript; charset=utf-8"
	textType   = "text/plain; charset=utf-8"
)

// files are by the path of their URL. Their types are spelled out, since
// package mime takes the system's word, which on Windows can be wrong.
var files = map[string]*file{
	"/verify.html":         load("static/verify.html", htmlType),
	"/check.py":            load("check.py", textType),
	"/static/game.js":      load("static/game.js", scriptType),
	"/static/dice.js":      load("static/dice.js", scriptType),
	"/static/style.css":    load("static/style.css", "text/css; charset=utf-8"),
	"/static/icon.svg":     load("static/icon.svg", "image/svg+xml"),
	"/static/licences.txt": load("static/licences.txt", textType),
}

// must is for what is embedded, which can be wrong only in a build that no test has run.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func load(name, mediaType string) *file {
	content := must(embedded.ReadFile(name))
	hash := sha256.Sum256(content)
	return &file{content, mediaType, hex.EncodeToString(hash[:8])}
}

// versioned returns a URL of a file that may be cached for good.
func versioned(path string) string { return path + "?v=" + files[path].version }

func (f *file) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h := w.Header()
	h.Set("Content-Type", f.mediaType)
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("ETag", `"`+f.version+`"`)
	h.Set("Cache-Control", "no-cache")
	if r.URL.Query().Get("v") == f.version {
		h.Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(f.content))
}
