package verify

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Format is the value of a record's key format.
const Format = "rollbook/v1 record"

// Limits on a record. The longest game that the protocol allows stays well within them.
const (
	MaxRecordSize  = 128 << 20 // bytes
	MaxRecordItems = 100_000   // entries, and precedence proofs
)

// A Record proves one game with no network, as in section 6 of docs/protocol.md.
// Its entries are JSON in any spelling, and nothing in it is checked before [Check].
type Record struct {
	Genesis      jsontext.Value
	GenesisProof string
	Entries      []jsontext.Value
	Proof        string
	Precedence   []string
}

// ErrNotJSON is the error for text that does not even start as a record does.
var ErrNotJSON = errors.New("this is not a JSON object")

// ParseRecord reads a record as any editor or JSON tool may have saved it.
// An error means that there is nothing to judge.
func ParseRecord(text []byte) (*Record, error) {
	if len(text) > MaxRecordSize {
		return nil, fmt.Errorf("a record may have at most %d MiB", MaxRecordSize>>20)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err != nil {
		return nil, err
	}
	r := new(Record)
	if err := r.UnmarshalJSON(text); err != nil {
		return nil, err
	}
	return r, nil
}

// recordKeys are in the order in which a missing one is reported.
var recordKeys = []string{"format", "genesis", "genesis_proof", "entries", "proof", "precedence"}

// UnmarshalJSON reads a record in UTF-8.
func (r *Record) UnmarshalJSON(text []byte) error {
	if jsontext.Value(text).Kind() != '{' {
		return ErrNotJSON
	}
	fields, err := recordFields(text)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the JSON is cut short")
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		line := 1 + bytes.Count(text[:min(int(syntax.ByteOffset), len(text))], []byte("\n"))
		return fmt.Errorf("line %d is not JSON: %w", line, syntax.Err)
	}
	if err != nil {
		return err
	}
	var format string
	if fields["format"] == nil {
		return fmt.Errorf("this JSON has no key format, which in a record is %q", Format)
	}
	if json.Unmarshal(fields["format"], &format) != nil || format != Format {
		return fmt.Errorf("the format is %+.40q, and this version reads %q", format, Format)
	}
	for _, key := range recordKeys {
		if kind := fields[key].Kind(); kind == 0 || kind == 'n' {
			return fmt.Errorf("the record lacks its key %s", key)
		}
	}
	return r.fill(fields)
}

// lenient leaves it to [Check] to refuse an entry with a repeated key or bad
// UTF-8, and lets the keys that are ignored hold anything.
var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// recordFields returns the values of an object's record keys.
func recordFields(text []byte) (map[string]jsontext.Value, error) {
	fields := map[string]jsontext.Value{}
	for _, key := range recordKeys {
		fields[key] = nil
	}
	d := jsontext.NewDecoder(bytes.NewBuffer(text), lenient)
	if _, err := d.ReadToken(); err != nil {
		return nil, err
	}
	for {
		token, err := d.ReadToken()
		if err != nil {
			return nil, err
		}
		if token.Kind() == '}' {
			break
		}
		key := token.String()
		value, err := d.ReadValue()
		if err != nil {
			return nil, err
		}
		if earlier, wanted := fields[key]; earlier != nil {
			return nil, fmt.Errorf("the key %s comes twice, so two readers could see two records", key)
		} else if wanted {
			fields[key] = value.Clone()
		}
	}
	if _, err := d.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, errors.New("the text goes on after the record, and a file holds only one")
	}
	return fields, nil
}

func (r *Record) fill(fields map[string]jsontext.Value) (err error) {
	*r = Record{Genesis: fields["genesis"]}
	if r.Genesis.Kind() != '{' {
		return errors.New("genesis must be an object")
	}
	if !readText(fields["genesis_proof"], &r.GenesisProof) || !readText(fields["proof"], &r.Proof) {
		return errors.New("genesis_proof and proof must be strings")
	}
	if r.Entries, err = items(fields["entries"]); err != nil {
		return fmt.Errorf("entries: %w", err)
	}
	proofs, err := items(fields["precedence"])
	if err != nil {
		return fmt.Errorf("precedence: %w", err)
	}
	r.Precedence = make([]string, len(proofs))
	for i, proof := range proofs {
		if !readText(proof, &r.Precedence[i]) {
			return fmt.Errorf("precedence: item %d must be a string", i+1)
		}
	}
	return nil
}

// readText differs from [json.Unmarshal] in refusing null.
func readText(value jsontext.Value, text *string) bool {
	return value.Kind() == '"' && json.Unmarshal(value, text, lenient) == nil
}

// items splits an array, and gives up as soon as it is too long.
func items(array jsontext.Value) (list []jsontext.Value, err error) {
	d := jsontext.NewDecoder(bytes.NewBuffer(array), lenient)
	if start, err := d.ReadToken(); err != nil || start.Kind() != '[' {
		return nil, errors.New("expected an array")
	}
	for d.PeekKind() != ']' {
		if len(list) == MaxRecordItems {
			return nil, fmt.Errorf("expected at most %d items", MaxRecordItems)
		}
		item, err := d.ReadValue()
		if err != nil {
			return nil, err
		}
		list = append(list, item.Clone())
	}
	return list, nil
}

// MarshalJSON spells the record with one entry on each line, and a newline at its end.
func (r *Record) MarshalJSON() ([]byte, error) {
	quote := func(text string) []byte {
		quoted, _ := jsontext.AppendQuote(nil, text) // bad UTF-8 is replaced, and then fails as a proof
		return quoted
	}
	b := fmt.Appendf(nil, "{\"format\":%q,\"genesis\":\n%s,\n\"genesis_proof\":%s,\n\"entries\":[", Format, r.Genesis, quote(r.GenesisProof))
	for i, e := range r.Entries {
		b = appendItem(b, i, e)
	}
	b = fmt.Appendf(b, "],\n\"proof\":%s,\n\"precedence\":[", quote(r.Proof))
	for i, proof := range r.Precedence {
		b = appendItem(b, i, quote(proof))
	}
	return append(b, "]}\n"...), nil
}

func appendItem(b []byte, i int, item []byte) []byte {
	if i > 0 {
		b = append(b, ',')
	}
	return append(append(b, '\n'), item...)
}
