package events

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// DecodeCommands reads a request's body: one command, or an array of up to
// [MaxCommands]. It refuses only a body that is neither. A command that is wrong
// in itself keeps its place and its game, and [Command.Check] says what is wrong.
func DecodeCommands(body []byte) (commands []Command, array bool, refusal *Refusal) {
	switch jsontext.Value(body).Kind() {
	case '{':
		commands = make([]Command, 1)
		commands[0].decode(body)
		return commands, false, nil
	case '[':
		commands, refusal = decodeArray(body)
		return commands, true, refusal
	default:
		return nil, false, Refusef(CodeInvalid, "the body must be a JSON object, or an array of them")
	}
}

func decodeArray(body []byte) ([]Command, *Refusal) {
	// A repeated key or bad UTF-8 is the fault of one command, not of its array.
	d := jsontext.NewDecoder(bytes.NewBuffer(body), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	commands := make([]Command, 0, min(bytes.Count(body, []byte("{")), MaxCommands))
	_, err := d.ReadToken()
	for err == nil && d.PeekKind() != ']' {
		var object jsontext.Value
		if object, err = d.ReadValue(); err != nil {
			break
		}
		if len(commands) == MaxCommands {
			return nil, Refusef(CodeTooLarge, "an array may have at most %d commands", MaxCommands)
		}
		commands = append(commands, Command{})
		commands[len(commands)-1].decode(object)
	}
	if err == nil {
		_, err = d.ReadToken()
	}
	if err != nil {
		return nil, refuseSyntax(err)
	}
	if _, err := d.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, Refusef(CodeInvalid, "the body goes on after its array")
	}
	return commands, nil
}

var (
	strictly    = json.RejectUnknownMembers(true)
	errTooLarge = errors.New("too large")
)

func dropSpace(r rune) rune {
	if r <= ' ' {
		return -1
	}
	return r
}

func (c *Command) decode(object []byte) {
	err := errTooLarge
	if len(object) <= MaxCommandSize || len(bytes.Map(dropSpace, object)) <= MaxCommandSize {
		if err = json.Unmarshal(object, c, strictly); err == nil {
			return
		}
	}
	var head struct {
		Kind Kind  `json:"kind"`
		Game int64 `json:"game"`
	}
	_ = json.Unmarshal(object, &head, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) // as far as it goes
	*c = Command{Kind: head.Kind, Game: head.Game}
	c.undecoded = c.explain(err)
}

// explain words a decoding error without the value, which may be a seed.
func (c *Command) explain(err error) *Refusal {
	if errors.Is(err, errTooLarge) {
		return Refusef(CodeTooLarge, "a command may have at most %d bytes", MaxCommandSize)
	}
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return refuseSyntax(err)
	}
	key, _, _ := strings.Cut(strings.TrimPrefix(string(semantic.JSONPointer), "/"), "/")
	switch {
	case errors.Is(err, json.ErrUnknownName):
		return c.refuseKey(semantic.JSONPointer.LastToken())
	case key == "":
		return Refusef(CodeInvalid, "a command must be a JSON object")
	case key == "play":
		return Refusef(CodeInvalid, "play: %v", semantic.Err)
	}
	return Refusef(CodeInvalid, "%s: expected %s", key, describe(semantic.GoType))
}

func describe(t reflect.Type) string {
	switch {
	case t == nil:
		return "another type"
	case t == reflect.TypeFor[Hex]():
		return "a string with an even number of lowercase hex digits"
	case t == reflect.TypeFor[Seat]():
		return "a seat, 0 or 1"
	case t.Kind() == reflect.Array && t.Elem().Kind() == reflect.Uint8:
		return fmt.Sprintf("a string of %d lowercase hex digits", 2*t.Len())
	case t.Kind() == reflect.Array:
		return fmt.Sprintf("an array of %d items", t.Len())
	case t.Kind() == reflect.Slice:
		return "an array"
	case t.Kind() == reflect.String:
		return "a string"
	default:
		return "a plain integer within its range"
	}
}

func refuseSyntax(err error) *Refusal {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if errors.Is(err, jsontext.ErrDuplicateName) {
			return Refusef(CodeInvalid, "the key %+.70q comes twice", syntax.JSONPointer.LastToken())
		}
		return Refusef(CodeInvalid, "not JSON at byte %d: %v", syntax.ByteOffset, syntax.Err)
	}
	return Refusef(CodeInvalid, "not JSON: %v", err)
}
