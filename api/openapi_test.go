package api_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/rollbook/rollbook/api/stack"
	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/logtest"
	"github.com/rollbook/rollbook/projector/localpg/pgtest"
)

// A document is /openapi.json, read by a validator that shares nothing with its maker.
type document struct {
	Paths map[string]map[string]struct {
		Responses map[string]struct{ Content map[string]any }
	}
	routes *http.ServeMux

	mu       sync.Mutex
	compiler *jsonschema.Compiler
	answered map[string]bool // the operations that have given a 200
}

func loadDocument(t testing.TB, url string) *document {
	resp, err := http.Get(url + "/openapi.json")
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	text := testenv.Must(io.ReadAll(resp.Body))
	d := decode[*document](t, text)
	d.routes, d.compiler, d.answered = http.NewServeMux(), jsonschema.NewCompiler(), map[string]bool{}
	if err := d.compiler.AddResource("urn:openapi", testenv.Must(jsonschema.UnmarshalJSON(bytes.NewReader(text)))); err != nil {
		t.Fatal(err)
	}
	for path, operations := range d.Paths {
		for method := range operations {
			d.routes.Handle(strings.ToUpper(method)+" "+path, http.NotFoundHandler())
		}
	}
	return d
}

func (d *document) validate(pointer string, text []byte) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return err
	}
	return testenv.Must(d.compiler.Compile("urn:openapi#" + pointer)).Validate(value)
}

func (d *document) check(t testing.TB, pointer string, text []byte) {
	t.Helper()
	if err := d.validate(pointer, text); err != nil {
		t.Errorf("%.300s does not fit the document: %.1000v", text, err)
	}
}

var escape = strings.NewReplacer("/", "~1", "{", "%7B", "}", "%7D").Replace

// checkAnswer holds an answer against its operation, and any error against what all errors promise.
func (d *document) checkAnswer(t testing.TB, request *http.Request, r response) {
	t.Helper()
	kind, _, _ := mime.ParseMediaType(r.header.Get("Content-Type"))
	if r.header.Get("Access-Control-Allow-Origin") != "*" {
		t.Errorf("%s is not open to any origin", request.URL)
	}
	if r.status >= http.StatusBadRequest && kind != "text/html" {
		problem := decode[events.Refusal](t, r.body)
		retries := r.status == http.StatusTooManyRequests || r.status == http.StatusServiceUnavailable
		if kind != "application/problem+json" || problem.Status != r.status || problem.Code == "" || problem.Detail == "" ||
			retries != (r.header.Get("Retry-After") != "") {
			t.Errorf("%s: %d is no proper problem: %v %s", request.URL, r.status, r.header, r.body)
		}
	}
	_, pattern := d.routes.Handler(request)
	method, path, known := strings.Cut(pattern, " ")
	if !known || r.status == http.StatusNoContent {
		return
	}
	method, status := strings.ToLower(method), strconv.Itoa(r.status)
	responses := d.Paths[path][method].Responses
	if _, listed := responses[status]; !listed {
		status = "default"
	}
	if responses[status].Content[kind] == nil {
		t.Fatalf("%s: the document has no %s answer in %s", pattern, status, kind)
	}
	// Long arrays repeat what short ones show, at a validator's pace.
	if strings.HasSuffix(kind, "json") && (len(r.body) < 50_000 || method == "get") {
		d.check(t, fmt.Sprintf("/paths/%s/%s/responses/%s/content/%s/schema", escape(path), method, status, escape(kind)), r.body)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.answered[pattern] = d.answered[pattern] || r.status == http.StatusOK
}

func TestEveryOperationAnswersAsTheDocumentSays(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	s := start(t, func(o *stack.Options) { o.Postgres = url })
	g := s.overHTTP("site")
	game := g.seal(`,"length":7,"score":[0,0],"first":0,"tags":[["paid"],[]],"house":1`)
	g.log("%s", contribution(game, 1, 0))
	g.roll(game, 1)
	g.log(`{"kind":"reveal","game":%d,"end":"resign","winner":1,"points":1}`, game)
	g.rolling()
	g.ask("pseudonyms", `{"player":"ann"}`)
	testenv.Eventually(t, "the game is in Postgres", func() bool {
		return bytes.Contains(s.get("/v1/games?verdict=verified&server=site").body, []byte(`"match":"m1"`))
	})
	for _, path := range []string{
		"/v1/genesis", "/v1/entries", "/v1/games/1", "/v1/games/1/record", "/v1/games/1/events", "/v1/games?limit=1",
		"/v1/matches/site/m1", "/v1/matches/site/m1/mat", "/v1/stats", "/v1/stats?by=tag&since=2020-01-01",
		"/healthz", "/readyz", "/metrics", "/log/checkpoint", "/log/policy", "/", "/games/1", "/stats", "/matches/site/m1",
	} {
		if r := s.get(path); r.status != http.StatusOK {
			t.Errorf("%s: %d %.300s", path, r.status, r.body)
		}
	}
	for path, code := range map[string]events.Code{
		"/v1/matches/site/none": "not-found", "/v1/matches/site/none/mat": "not-found", "/v1/games?cursor=x": "invalid",
	} {
		if got := codeOf(t, s.get(path).body); got != code {
			t.Errorf("%s: %s, expected %s", path, got, code)
		}
	}
	for path, operations := range s.doc.Paths {
		for method := range operations {
			// The feed of the log never ends, and has tests of its own.
			if op := strings.ToUpper(method) + " " + path; !s.doc.answered[op] && op != "GET /v1/events" {
				t.Errorf("this test does not call %s", op)
			}
		}
	}
}

func TestEntriesOfEveryKindFitTheDocument(t *testing.T) {
	t.Parallel()
	l := logtest.Build(t, logtest.Config{Games: 6, Signed: true, Witnessed: true})
	if err := errors.Join(l.Grow(20), l.Lapse()); err != nil {
		t.Fatal(err)
	}
	s := mirrorOf(t, l)
	unseen := map[events.Kind]bool{}
	for _, kind := range events.Kinds {
		unseen[kind] = kind != events.KindUpgrade
	}
	for size, from := int64(1), int64(0); from < size; from += 1000 {
		page := decode[struct {
			Size    int64
			Entries []*events.Entry
		}](t, s.get(fmt.Sprint("/v1/entries?from=", from)).body)
		for _, e := range page.Entries {
			unseen[e.Kind] = false
		}
		size = page.Size
	}
	for kind, missing := range unseen {
		if missing {
			t.Errorf("the log has no %s", kind)
		}
	}
	genesis := s.get("/v1/genesis").body
	if s.doc.validate("/components/schemas/Entry", bytes.Replace(genesis, []byte(`"prev"`), []byte(`"before"`), 1)) == nil {
		t.Error("the document takes an entry with a wrong key")
	}
}
