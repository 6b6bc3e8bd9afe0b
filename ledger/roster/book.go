package roster

import (
	"fmt"
	"maps"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rollbook/rollbook/events"
)

// A book is one copy of the roster. Copies merge to the same result in any order,
// because nothing is ever taken out of one: a revoked token stays, marked.
type book struct {
	Tokens  map[events.Hash]grant `json:"tokens"` // by SHA-256 of the token
	Servers map[string]settings   `json:"servers"`

	// Pending and Shared are a file's own, and do not merge. Pending is set by an
	// edit, and cleared by the running ledger once that edit is in force.
	Pending bool `json:"pending,omitzero"`
	// Shared says that the ledger last ran in a cluster.
	Shared bool `json:"shared,omitzero"`
}

type grant struct {
	Server  string `json:"server"`
	Added   int64  `json:"added"` // Unix seconds
	Revoked bool   `json:"revoked,omitzero"`
}

type settings struct {
	Pseudonyms string `json:"pseudonyms"`
	// Version orders the changes. It is Unix milliseconds, but always rises.
	Version int64 `json:"version"`
}

func newBook() *book {
	return &book{Tokens: map[events.Hash]grant{}, Servers: map[string]settings{}}
}

func parseBook(text []byte) (*book, error) {
	b := newBook()
	if len(text) == 0 {
		return b, nil
	}
	if err := json.Unmarshal(text, b, json.RejectUnknownMembers(true)); err != nil {
		return nil, err
	}
	for name, s := range b.Servers {
		if err := check(name, s.Pseudonyms); err != nil {
			return nil, fmt.Errorf("server %.70q: %w", name, err)
		}
	}
	whole := merge(b) // a null leaves no map
	whole.Pending, whole.Shared = b.Pending, b.Shared
	return whole, nil
}

func (b *book) text() ([]byte, error) {
	return json.Marshal(b, json.Deterministic(true), jsontext.WithIndent("  "))
}

func merge(books ...*book) *book {
	all := newBook()
	for _, b := range books {
		for hash, g := range b.Tokens {
			g.Revoked = g.Revoked || all.Tokens[hash].Revoked
			all.Tokens[hash] = g
		}
		for name, s := range b.Servers {
			held, ok := all.Servers[name]
			if !ok || s.Version > held.Version || s.Version == held.Version && s.Pseudonyms < held.Pseudonyms {
				all.Servers[name] = s
			}
		}
	}
	return all
}

func (b *book) equal(other *book) bool {
	return maps.Equal(b.Tokens, other.Tokens) && maps.Equal(b.Servers, other.Servers)
}

func (b *book) set(name, pseudonyms string) {
	b.Servers[name] = settings{pseudonyms, max(time.Now().UnixMilli(), b.Servers[name].Version+1)}
}

func (b *book) server(name string) Server {
	if s, ok := b.Servers[name]; ok {
		return Server{name, s.Pseudonyms}
	}
	return Server{name, Pseudonyms[0]}
}
