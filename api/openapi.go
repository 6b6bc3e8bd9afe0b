package api

import (
	"fmt"
	"maps"
	"net/http"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/verify"
)

const schemaPrefix = "#/components/schemas/"

// newDocument starts the OpenAPI document with the types whose JSON is not their Go fields.
func newDocument() *huma.OpenAPI {
	schemas := huma.NewMapRegistry(schemaPrefix, schemaName)
	schemas.RegisterTypeAlias(reflect.TypeFor[events.Entry](), reflect.TypeFor[entrySchema]())
	schemas.RegisterTypeAlias(reflect.TypeFor[verify.Record](), reflect.TypeFor[record]())

	var entries, commands []*huma.Schema
	define := func(name string, s *huma.Schema) *huma.Schema {
		schemas.Map()[name] = s
		return &huma.Schema{Ref: schemaPrefix + name}
	}
	for _, kind := range slices.Sorted(maps.Keys(entryKeys)) {
		name := strings.ToUpper(string(kind[:1])) + string(kind[1:])
		keys := entryKeys[kind]
		entries = append(entries, define(name+"Entry", object(kind, entryFields(), "i t prev "+keys.required, keys.optional)))
		if keys, ok := events.CommandKeys[kind]; ok {
			s := object(kind, commandFields(), strings.Join(keys.Required, " "), strings.Join(keys.Optional, " "))
			commands = append(commands, define(name+"Command", s))
		}
	}
	define("Entry", &huma.Schema{Description: "One line of the log, always in its one spelling.", OneOf: entries})
	define("Command", &huma.Schema{Description: "An entry without the fields that the ledger fills in.", OneOf: commands})
	return &huma.OpenAPI{
		OpenAPI: "3.1.0",
		Info: &huma.Info{
			Title: "rollbook", Version: "1",
			Description: "A match ledger for provably fair backgammon dice. The log itself is under /log/, in the layout of C2SP tlog-tiles.",
		},
		Components: &huma.Components{Schemas: schemas},
	}
}

// schemaName keeps the many small types of the statistics apart from the others.
func schemaName(t reflect.Type, hint string) string {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if path.Base(t.PkgPath()) == "stats" {
		return "Stats" + huma.DefaultSchemaNamer(t, hint)
	}
	return huma.DefaultSchemaNamer(t, hint)
}

type entrySchema struct{}

func (entrySchema) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Ref: schemaPrefix + "Entry"}
}

// A record has the keys of a [verify.Record].
type record struct {
	Format       string         `enum:"rollbook/v1 record" json:"format"`
	Genesis      events.Entry   `json:"genesis"`
	GenesisProof string         `json:"genesis_proof"`
	Entries      []events.Entry `json:"entries"            nullable:"false"`
	Proof        string         `json:"proof"`
	Precedence   []string       `json:"precedence"         nullable:"false"`
}

func describePosts(doc *huma.OpenAPI) []*huma.Operation {
	doc.Components.SecuritySchemes = map[string]*huma.SecurityScheme{
		"token": {Type: "http", Scheme: "bearer", Description: "From `rollbook token add`."},
	}
	post := func(id, path, summary string, in, out *huma.Schema) *huma.Operation {
		op := &huma.Operation{
			OperationID: id, Method: http.MethodPost, Path: path, Summary: summary,
			Security:    []map[string][]string{{"token": {}}},
			RequestBody: &huma.RequestBody{Required: true, Content: content("application/json", in)},
			Responses: map[string]*huma.Response{
				"200":     {Description: "OK", Content: content("application/json", out)},
				"default": problemResponse(doc),
			},
		}
		doc.AddOperation(op)
		return op
	}
	oneOrMany := func(s *huma.Schema) *huma.Schema { return oneOf(s, list(s, 0, events.MaxCommands)) }
	publish := post("publish", eventsPath, "Log one command, or an array of them; sending one again is safe",
		oneOrMany(&huma.Schema{Ref: schemaPrefix + "Command"}), oneOrMany(schemaOf[events.Answer](doc)))
	overloaded := problemResponse(doc)
	overloaded.Description = "The problem overloaded, with Retry-After. A whole array may be refused so, and none of it is then taken. " +
		"An array may also get status 200 with overloaded for each command."
	publish.Responses["429"] = overloaded
	return []*huma.Operation{
		publish,
		post("lookUpPseudonym", pseudonymsPath, "The name that one of the caller's players has in the log",
			schemaOf[pseudonymQuestion](doc), schemaOf[pseudonymAnswer](doc)),
	}
}

// entryKeys is section 3 of docs/protocol.md.
var entryKeys = map[events.Kind]struct{ required, optional string }{
	events.KindGenesis: {"version origin key beacon", ""},
	events.KindSeal: {
		"server match number scheme rules players custody ttl commitment",
		"variant options first length score keys house tags",
	},
	events.KindContribution: {"game last n seat value", "by sig round"},
	events.KindAnchor:       {"game last n round signature", ""},
	events.KindRoll:         {"game last n dice", "seat seed next"},
	events.KindMove:         {"game last n seat play", ""},
	events.KindCube:         {"game last n seat action", ""},
	events.KindReveal:       {"game last seed end", "winner points"},
	events.KindLapse:        {"game last", ""},
	events.KindWitness:      {"checkpoint", ""},
	events.KindUpgrade:      {"version", ""},
}

func entryFields() map[string]*huma.Schema {
	count, seat, hash := integer(0, events.MaxInt), integer(0, 1), hex(32, 32)
	name, text := pattern("[A-Za-z0-9][A-Za-z0-9._:-]{0,63}"), &huma.Schema{Type: huma.TypeString}
	chain := map[string]*huma.Schema{"chain": hash, "key": hex(96, 96), "genesis": count, "period": count, "group": hash, "id": name}
	return map[string]*huma.Schema{
		"i": count, "t": count, "prev": hash,
		"version": count, "origin": text, "key": text, "checkpoint": text,
		"beacon": {Type: huma.TypeObject, Properties: chain, Required: slices.Sorted(maps.Keys(chain))},

		"server": name, "match": name, "number": integer(1, events.MaxInt), "variant": name,
		"scheme": words(events.Schemes), "rules": words(events.RuleSets), "custody": words(events.Custodies),
		"options": list(words(events.Options), 0, len(events.Options)),
		"first":   seat, "house": seat, "length": integer(1, 999), "score": pair(count),
		"players": pair(name), "keys": pair(pattern("([0-9a-f]{64})?")), "tags": pair(list(name, 0, 4)),
		"ttl": integer(60, 365*24*3600), "commitment": hash,

		"game": count, "last": hash, "n": integer(1, events.MaxRolls), "seat": seat,
		"value": hex(1, 64), "by": words([]string{events.ByServer}), "sig": hex(64, 64),
		"round": integer(1, events.MaxRound), "signature": hex(48, 48),
		"dice": pair(integer(1, 6)), "seed": hash, "next": hash,
		"play": list(pair(integer(events.Off, events.Bar)), 0, events.MaxSteps), "action": words(events.Actions),
		"end": words(events.Ends), "winner": seat, "points": integer(1, 65535),
	}
}

func commandFields() map[string]*huma.Schema {
	fields := entryFields()
	fields["players"] = pair(&huma.Schema{Type: huma.TypeString, MinLength: new(1), MaxLength: new(events.MaxPlayerSize)})
	fields["play"] = oneOf(fields["play"], &huma.Schema{Type: huma.TypeString, MaxLength: new(events.MaxMoveText), Examples: []any{"24/18 13/11"}})
	return fields
}

func object(kind events.Kind, fields map[string]*huma.Schema, required, optional string) *huma.Schema {
	s := &huma.Schema{
		Type: huma.TypeObject, AdditionalProperties: false,
		Properties: map[string]*huma.Schema{"kind": words([]events.Kind{kind})},
		Required:   strings.Fields("kind " + required),
	}
	for key := range strings.FieldsSeq(required + " " + optional) {
		s.Properties[key] = fields[key]
	}
	return s
}

func integer(least, most float64) *huma.Schema {
	return &huma.Schema{Type: huma.TypeInteger, Minimum: &least, Maximum: &most}
}

func pattern(p string) *huma.Schema {
	return &huma.Schema{Type: huma.TypeString, Pattern: "^" + p + "$"}
}

func hex(least, most int) *huma.Schema {
	return pattern(fmt.Sprintf("([0-9a-f]{2}){%d,%d}", least, most))
}

func words[T ~string](all []T) *huma.Schema {
	s := &huma.Schema{Type: huma.TypeString}
	for _, word := range all {
		s.Enum = append(s.Enum, string(word))
	}
	return s
}

func list(item *huma.Schema, least, most int) *huma.Schema {
	return &huma.Schema{Type: huma.TypeArray, Items: item, MinItems: &least, MaxItems: &most}
}

func pair(item *huma.Schema) *huma.Schema { return list(item, 2, 2) }

func oneOf(schemas ...*huma.Schema) *huma.Schema { return &huma.Schema{OneOf: schemas} }
