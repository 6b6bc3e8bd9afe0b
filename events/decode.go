package events

import (
	"bytes"
	"errors"
	"fmt"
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
		if rest, plain := commands[0].cutPlain(body); !plain || len(rest) > 0 {
			commands[0].decode(body)
		}
		return commands, false, nil
	case '[':
		commands, refusal = decodeArray(body)
		return commands, true, refusal
	default:
		return nil, false, Refusef(CodeInvalid, "the body must be a JSON object, or an array of them")
	}
}

func decodeArray(body []byte) ([]Command, *Refusal) {
	commands := make([]Command, 0, min(bytes.Count(body, []byte("{")), MaxCommands))
	rest := skipSpace(skipSpace(body)[1:])
	for more := !bytes.HasPrefix(rest, []byte("]")); more; {
		if len(commands) == MaxCommands {
			return nil, Refusef(CodeTooLarge, "an array may have at most %d commands", MaxCommands)
		}
		commands = append(commands, Command{})
		c := &commands[len(commands)-1]
		var plain bool
		if rest, plain = c.cutPlain(skipSpace(rest)); !plain {
			object, err := cutValue(rest)
			if err != nil {
				return nil, refuseSyntax(err, len(body)-len(rest))
			}
			c.decode(object)
			rest = rest[len(object):]
		}
		rest, more = bytes.CutPrefix(skipSpace(rest), []byte(","))
	}
	rest, closed := bytes.CutPrefix(rest, []byte("]"))
	switch {
	case !closed:
		return nil, Refusef(CodeInvalid, "not JSON at byte %d: expected , or ]", len(body)-len(rest))
	case len(skipSpace(rest)) > 0:
		return nil, Refusef(CodeInvalid, "the body goes on after its array")
	}
	return commands, nil
}

func skipSpace(text []byte) []byte {
	if len(text) > 0 && text[0] > ' ' {
		return text
	}
	return bytes.TrimLeft(text, " \t\r\n")
}

// cutValue returns the JSON value that text starts with. A repeated key or bad
// UTF-8 is the fault of that one command, not of its array.
func cutValue(text []byte) ([]byte, error) {
	return jsontext.NewDecoder(bytes.NewBuffer(text), leniently).ReadValue()
}

var (
	strictly    = json.RejectUnknownMembers(true)
	leniently   = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	errTooLarge = errors.New("too large")
)

func dropSpace(r rune) rune {
	if r <= ' ' {
		return -1
	}
	return r
}

func (c *Command) decode(object []byte) {
	*c = Command{}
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
	_ = json.Unmarshal(object, &head, leniently) // as far as it goes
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
		return refuseSyntax(err, 0)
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

// refuseSyntax words the error of a value that starts at an offset of the body.
func refuseSyntax(err error, offset int) *Refusal {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if errors.Is(err, jsontext.ErrDuplicateName) {
			return Refusef(CodeInvalid, "the key %+.70q comes twice", syntax.JSONPointer.LastToken())
		}
		return Refusef(CodeInvalid, "not JSON at byte %d: %v", int64(offset)+syntax.ByteOffset, syntax.Err)
	}
	return Refusef(CodeInvalid, "not JSON: %v", err)
}
