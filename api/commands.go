package api

import (
	"bytes"
	"context"
	"net/http"

	"github.com/go-json-experiment/json"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/ledger"
	"github.com/rollbook/rollbook/ledger/roster"
)

// A job is something that a game server can ask for, over HTTP and NATS alike.
type job struct {
	name string // in its NATS subject, and in metrics
	do   func(*API, context.Context, *call) ([]byte, *events.Refusal)
}

var (
	commandsJob  = job{"commands", (*API).commands}
	pseudonymJob = job{"pseudonyms", (*API).pseudonym}
)

// A call is one request of a game server that has been let in.
type call struct {
	server ledger.Server
	body   []byte
	hold
}

func (a *API) newCall(s roster.Server) *call {
	return &call{
		server: ledger.Server{Name: s.Name, Pseudonyms: ledger.Pseudonyms(s.Pseudonyms)},
		hold:   hold{share: a.shares.of(s.Name)},
	}
}

func tooLarge() *events.Refusal {
	return events.Refusef(events.CodeTooLarge, "a body may have at most %d MiB; send fewer commands at once", MaxBody>>20)
}

// text returns the body in UTF-8, as a file that is sent may not be.
func (c *call) text() []byte {
	if len(c.body) == 0 || c.body[0] < 0xef { // the least byte that starts a byte order mark
		return c.body
	}
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), c.body) // what is left is refused as JSON
	return text
}

// smallBody is the size up to which decoding takes no longer than a turn of the scheduler.
const smallBody = 1 << 10

func (c *call) decode() (commands []events.Command, array bool, refusal *events.Refusal) {
	if refusal := c.grow(len(c.body) * decodedCost); refusal != nil {
		return nil, false, refusal
	}
	if len(c.body) > smallBody {
		c.share.decoding <- struct{}{}
		defer c.share.decoding.leave()
	}
	if commands, array, refusal = events.DecodeCommands(c.text()); refusal == nil {
		refusal = c.grow(len(commands) * commandCost)
	}
	return commands, array, refusal
}

func (a *API) commands(ctx context.Context, c *call) ([]byte, *events.Refusal) {
	if len(c.body) > bulkBody {
		defer c.share.pace(ctx)()
		// Each command opens a brace, so a flood can be refused without being decoded.
		most := min(bytes.Count(c.body, []byte{'{'}), events.MaxCommands)
		if !a.config.Ledger.HasRoom(c.server, most) {
			return nil, events.Refusef(events.CodeOverloaded, "too many commands await their answers; slow down and try again")
		}
	}
	commands, array, refusal := c.decode()
	if refusal != nil {
		return nil, refusal
	}
	answers := a.config.Ledger.Submit(ctx, c.server, commands)
	if !array && answers[0].Error != nil {
		return nil, answers[0].Error
	}
	if !array {
		return appendAnswer(make([]byte, 0, answerSize(&answers[0])), &answers[0]), nil
	}
	return spellAnswers(answers), nil
}

func spellAnswers(answers []events.Answer) []byte {
	size := len("[]")
	for i := range answers {
		size += answerSize(&answers[i])
	}
	out := append(make([]byte, 0, size), '[')
	var before []byte
	for i := range answers {
		if i > 0 {
			out = append(out, ',')
		}
		// An array that is refused as a whole, as in a flood, has one refusal all through.
		start := len(out)
		if i > 0 && answers[i] == answers[i-1] {
			out = append(out, before...)
		} else {
			out = appendAnswer(out, &answers[i])
		}
		before = out[start:]
	}
	return append(out, ']')
}

// answerSize is enough, as a rule, for the spelling of an answer.
func answerSize(a *events.Answer) int {
	size := len(`{"entry":,"anchor":},`)
	if a.Error != nil {
		return size + len(a.Error.Detail) + 128
	}
	for _, e := range [...]*events.Entry{a.Entry, a.Anchor} {
		if e != nil {
			size += len(e.Raw)
		}
	}
	return size
}

// appendAnswer spells a as its JSON tags say, without scanning the entries again.
func appendAnswer(out []byte, a *events.Answer) []byte {
	if a.Error != nil {
		return append(append(append(out, `{"error":`...), spellProblem(a.Error)...), '}')
	}
	out = append(append(out, `{"entry":`...), a.Entry.Raw...)
	if a.Anchor != nil {
		out = append(append(out, `,"anchor":`...), a.Anchor.Raw...)
	}
	return append(out, '}')
}

type pseudonymQuestion struct {
	Player string `doc:"As in a seal's players."                                       json:"player"         minLength:"1"`
	Match  string `doc:"Needed if the server's pseudonyms are fresh in each match." json:"match,omitzero"`
}

type pseudonymAnswer struct {
	Pseudonym string `json:"pseudonym"`
}

func (a *API) pseudonym(_ context.Context, c *call) ([]byte, *events.Refusal) {
	var q pseudonymQuestion
	switch {
	case len(c.body) > 8*smallBody, json.Unmarshal(c.text(), &q, json.RejectUnknownMembers(true)) != nil:
		return nil, events.Refusef(events.CodeInvalid, `expected {"player":"…"}, with "match" if pseudonyms are fresh in each match, and no other key`)
	case q.Player == "" || len(q.Player) > events.MaxPlayerSize:
		return nil, events.Refusef(events.CodeInvalid, "player: expected 1 to %d bytes, not %d", events.MaxPlayerSize, len(q.Player))
	case c.server.Pseudonyms == ledger.PseudonymsPerMatch && !events.IsName(q.Match):
		return nil, events.Refusef(events.CodeInvalid, "match: expected a match's name, since this server's pseudonyms are fresh in each match")
	}
	out, err := json.Marshal(pseudonymAnswer{a.config.Ledger.Pseudonym(c.server, q.Match, q.Player)})
	if err != nil {
		return nil, refuseStatus(http.StatusInternalServerError, "the pseudonym cannot be spelled")
	}
	return out, nil
}
