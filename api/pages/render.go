package pages

import (
	"bytes"
	"errors"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/beacon"
	"github.com/rollbook/rollbook/ledger/archive"
	"github.com/rollbook/rollbook/projector"
)

// contentPolicy lets a page use this origin's files and answers, and nothing inline.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; " +
	"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// templates are by the name of their file. Each fills the blocks of layout.html.
var templates = parseTemplates()

func parseTemplates() map[string]*template.Template {
	layout := template.New("layout.html").Funcs(template.FuncMap{
		"versioned": versioned,
		"short":     short,
		"gauge":     newGauge,
		"grid":      newGrid,
		"float":     func(n int64) float64 { return float64(n) },
	})
	must(layout.ParseFS(embedded, "templates/layout.html", "templates/parts/*.html"))
	parsed := map[string]*template.Template{}
	for _, name := range must(fs.Glob(embedded, "templates/pages/*.html")) {
		parsed[strings.TrimSuffix(path.Base(name), ".html")] = must(must(layout.Clone()).ParseFS(embedded, name))
	}
	return parsed
}

// short cuts a long name, such as a pseudonym, to what a reader needs to tell it from another.
func short(name string) string {
	const most, kept = 18, 8
	if utf8.RuneCountInString(name) <= most {
		return name
	}
	return fmt.Sprintf("%.*s…", kept, name)
}

// A page is a template and what it shows, or else the path to go to.
type page struct {
	template string
	data     any
	redirect string
}

// A view is what a template is given.
type view struct {
	*locale
	Data     any
	Beacon   *events.Chain // nil while a mirror has no entry
	Searches bool

	url   *url.URL
	asked bool // the URL names the language, so links must too
}

// With returns the view for a part of the page.
func (v view) With(data any) view {
	v.Data = data
	return v
}

// Link returns the URL of a page in this view's language, with pairs of a parameter and its value.
func (v view) Link(path string, pairs ...string) string {
	query := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			query.Set(pairs[i], pairs[i+1])
		}
	}
	if v.asked {
		query.Set("lang", v.Code)
	}
	return (&url.URL{Path: path, RawQuery: query.Encode()}).String()
}

// Asked returns the language that a form must pass on, if any.
func (v view) Asked() string {
	if !v.asked {
		return ""
	}
	return v.Code
}

// At reports whether this is the page at a path.
func (v view) At(path string) bool { return v.url.Path == path }

// Other returns the language that this view is not in.
func (v view) Other() *locale {
	if v.locale == locales[0] {
		return locales[1]
	}
	return locales[0]
}

// Translation returns the URL of this page in the other language.
func (v view) Translation() string {
	query := v.url.Query()
	query.Set("lang", v.Other().Code)
	return "?" + query.Encode()
}

// Banner returns the key of the warning that the log's beacon calls for, if any.
func (v view) Banner() string {
	switch {
	case v.Beacon == nil || v.Beacon.Hash == beacon.Quicknet().Hash:
		return ""
	case v.Beacon.ID == "rollbook-dev":
		return "banner.dev"
	default:
		return "banner.other"
	}
}

var (
	errNoPage     = errors.New("no such page")
	errNoDatabase = errors.New("no database")
	errRequest    = errors.New("invalid request")
)

// explain returns the status of an error, and the key of what the reader is told.
// The error's own text is never shown: it may name a host or a file.
func explain(err error) (status int, key string) {
	switch {
	case errors.Is(err, errNoPage):
		return http.StatusNotFound, "problem.page"
	case errors.Is(err, archive.ErrUnknownGame):
		return http.StatusNotFound, "problem.game"
	case errors.Is(err, projector.ErrUnknownMatch):
		return http.StatusNotFound, "problem.match"
	case errors.Is(err, errRequest), errors.Is(err, projector.ErrInvalid):
		return http.StatusBadRequest, "problem.request"
	case errors.Is(err, errNoDatabase):
		return http.StatusServiceUnavailable, "problem.noDatabase"
	case errors.Is(err, projector.ErrUnavailable):
		return http.StatusServiceUnavailable, "problem.database"
	default:
		return http.StatusInternalServerError, "problem.server"
	}
}

// serve renders the page that build gives, or one that explains its error.
func (s *site) serve(build func(*http.Request) (page, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		status := http.StatusOK
		p, err := build(r)
		if err != nil {
			p = page{template: "problem"}
			if status, p.data = explain(err); status == http.StatusInternalServerError && r.Context().Err() == nil {
				s.Log.Error("cannot make a page", "path", r.URL.Path, "error", err)
			}
		}
		v := view{Data: p.data, Searches: s.DB != nil, url: r.URL}
		v.locale, v.asked = localeOf(r)
		if genesis := s.Archive.Genesis(); genesis != nil {
			v.Beacon = &genesis.Genesis.Beacon
		}
		if p.redirect != "" {
			http.Redirect(w, r, v.Link(p.redirect), http.StatusSeeOther)
			return
		}
		var body bytes.Buffer
		if err := templates[p.template].Execute(&body, v); err != nil {
			s.Log.Error("cannot render a page", "path", r.URL.Path, "error", err)
			http.Error(w, "this page cannot be rendered; the server's log says why", http.StatusInternalServerError)
			return
		}
		h := w.Header()
		h.Set("Content-Type", htmlType)
		h.Set("Content-Language", v.Code)
		h.Set("Content-Security-Policy", contentPolicy)
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Cache-Control", "no-cache")
		h.Add("Vary", "Accept-Language")
		w.WriteHeader(status)
		_, _ = body.WriteTo(w) // the reader has gone
	}
}
