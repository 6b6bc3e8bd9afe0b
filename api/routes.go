package api

import (
	"context"
	stdjson "encoding/json"
	"io"
	"net/http"
	"reflect"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/rollbook/rollbook/events"
)

const openAPIPath = "/openapi.json"

// register adds the operations to the router, and with that to the OpenAPI document.
func (a *API) register() error {
	h := humago.New(a.mux, huma.Config{
		OpenAPI:                      newDocument(),
		Formats:                      map[string]huma.Format{"application/json": {Marshal: marshal}, "json": {Marshal: marshal}},
		DefaultFormat:                "application/json",
		RejectUnknownQueryParameters: true,
		Transformers:                 []huma.Transformer{asProblem},
	})
	get(a, h, "getGenesis", "/v1/genesis", "Entry 0", a.genesis)
	get(a, h, "listEntries", "/v1/entries", "A page of the log's entries", a.entries)
	get(a, h, "followLog", eventsPath, "Every entry from an index on, as server-sent events", a.followLog, eventStream)
	get(a, h, "getGame", "/v1/games/{id}", "A game's state, entries and verdict so far", a.game)
	get(a, h, "getRecord", "/v1/games/{id}/record", "The record that proves a game with no network", a.record)
	get(a, h, "followGame", "/v1/games/{id}/events", "A game's entries as server-sent events", a.followGame, eventStream)
	get(a, h, "searchGames", "/v1/games", "Search for games, the newest first", a.search)
	get(a, h, "getMatch", "/v1/matches/{server}/{match}", "A match, its games and its score", a.match)
	get(a, h, "getTranscript", "/v1/matches/{server}/{match}/mat", "A match's transcript, as a .mat file", a.transcript, plainText)
	get(a, h, "getStats", "/v1/stats", "Fairness statistics", a.stats)
	get(a, h, "getHealth", "/healthz", "Whether the process is alive", a.health)
	get(a, h, "getReadiness", "/readyz", "Whether commands are taken, and if not, why", a.readiness)
	if a.config.Ledger != nil {
		for _, op := range describePosts(h.OpenAPI()) {
			// ServeHTTP takes these before the router does, which needs them to tell a wrong method from a wrong path.
			a.mux.Handle(op.Method+" "+op.Path, http.NotFoundHandler())
		}
	}
	document, err := stdjson.Marshal(h.OpenAPI())
	a.mux.HandleFunc("GET "+openAPIPath, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(document) // nobody is left to tell
	})
	return err
}

// An answer is a JSON body.
type answer[T any] struct{ Body T }

func respond[T any](body T, err error) (*answer[T], error) { return &answer[T]{body}, err }

func get[In, Out any](a *API, h huma.API, id, path, summary string,
	handle func(context.Context, *In) (*Out, error), describe ...func(*huma.Operation),
) {
	op := huma.Operation{OperationID: id, Method: http.MethodGet, Path: path, Summary: summary, Responses: map[string]*huma.Response{}}
	for _, d := range describe {
		d(&op)
	}
	huma.Register(h, op, func(ctx context.Context, in *In) (*Out, error) {
		out, err := handle(ctx, in)
		if err != nil {
			return nil, humaProblem{a.explain(err)}
		}
		return out, nil
	})
	h.OpenAPI().Paths[path].Get.Responses["default"] = problemResponse(h.OpenAPI())
}

// asProblem sends huma's errors out as all others go.
func asProblem(ctx huma.Context, _ string, body any) (any, error) {
	if refusal := refusalOf(body); refusal != nil {
		if r, ok := ctx.BodyWriter().(*reply); ok {
			r.refuse(refusal)
		}
	}
	return body, nil
}

// marshal writes an answer in one piece, and leaves entries as they are spelled.
func marshal(w io.Writer, v any) error {
	encoder := stdjson.NewEncoder(heedless{w})
	encoder.SetEscapeHTML(false)
	return encoder.Encode(v)
}

// heedless hides a reader's leaving, at which huma would panic.
type heedless struct{ io.Writer }

func (w heedless) Write(p []byte) (int, error) {
	_, _ = w.Writer.Write(p)
	return len(p), nil
}

func problemResponse(doc *huma.OpenAPI) *huma.Response {
	return &huma.Response{
		Description: "An RFC 9457 problem with a code. One with retry_after also has the header Retry-After.",
		Content:     content(problemType, schemaOf[events.Refusal](doc)),
	}
}

func schemaOf[T any](doc *huma.OpenAPI) *huma.Schema {
	return doc.Components.Schemas.Schema(reflect.TypeFor[T](), true, "")
}

func content(kind string, schema *huma.Schema) map[string]*huma.MediaType {
	return map[string]*huma.MediaType{kind: {Schema: schema}}
}

func eventStream(op *huma.Operation) {
	op.Responses["200"] = &huma.Response{
		Description: "Events whose id is an entry's i, and whose data is that entry in its one spelling.",
		Content:     content(eventStreamType, &huma.Schema{Type: huma.TypeString}),
	}
	op.Responses["204"] = &huma.Response{Description: "The feed was resumed past its end."}
}

func plainText(op *huma.Operation) {
	op.Responses["200"] = &huma.Response{Description: "OK", Content: content("text/plain", &huma.Schema{Type: huma.TypeString})}
}
