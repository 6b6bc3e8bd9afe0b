package events

import (
	"bytes"
	"errors"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// keyOrder holds every key of every kind, in an order that suits them all.
var keyOrder = []string{
	"i", "t", "prev", "kind",
	"version", "origin", "chain", "key", "genesis", "period", "group", "id", "beacon",
	"server", "match", "number", "scheme", "rules", "variant", "options", "first", "length",
	"score", "players", "keys", "house", "tags", "custody", "ttl", "commitment",
	"game", "last", "n", "seat", "value", "by", "sig", "round", "signature", "dice", "seed",
	"next", "play", "action", "end", "winner", "points", "checkpoint",
}

// Respell undoes what a JSON tool may do to an entry: white space, escapes,
// the order of keys and the notation of numbers. It checks nothing else, so the
// result has a leaf hash even if [Parse] refuses it. Unknown keys come last.
func Respell(object []byte) ([]byte, error) {
	value := jsontext.Value(bytes.Clone(object))
	if err := value.Canonicalize(); err != nil {
		return nil, err
	}
	return orderKeys(value, "beacon")
}

// orderKeys orders an object's keys, and those of the object under its key inner.
func orderKeys(object jsontext.Value, inner string) ([]byte, error) {
	if object.Kind() != '{' {
		return nil, errors.New("an entry is a JSON object")
	}
	var fields map[string]jsontext.Value
	err := json.Unmarshal(object, &fields)
	if err == nil && inner != "" && fields[inner].Kind() == '{' {
		fields[inner], err = orderKeys(fields[inner], "")
	}
	if err != nil {
		return nil, err
	}
	out := []byte{'{'}
	for _, key := range slices.Concat(keyOrder, slices.Sorted(maps.Keys(fields))) {
		value, ok := fields[key]
		if !ok {
			continue
		}
		delete(fields, key)
		if len(out) > 1 {
			out = append(out, ',')
		}
		if out, err = jsontext.AppendQuote(out, key); err != nil {
			return nil, err
		}
		out = append(append(out, ':'), value...)
	}
	return append(out, '}'), nil
}

// MarshalJSON returns Raw.
func (e *Entry) MarshalJSON() ([]byte, error) { return e.Raw, nil }

// UnmarshalJSON reads an entry in any JSON spelling.
func (e *Entry) UnmarshalJSON(object []byte) error {
	if e.Parse(bytes.Clone(object)) == nil {
		return nil
	}
	raw, err := Respell(object)
	if err != nil {
		return err
	}
	return e.Parse(raw)
}
