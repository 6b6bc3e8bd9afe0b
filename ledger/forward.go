package ledger

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/nats-io/nats.go"

	"github.com/rollbook/rollbook/events"
)

const (
	// forwardPrefix is followed by the writer's name, so that a writer which was
	// frozen never gets the commands that are meant for its successor.
	forwardPrefix = "ledger.forward."

	// With these bounds, a part and its answers each fit NATS's default limit of 1 MB.
	partCommands = 250
	partBytes    = 256 << 10
)

// A part is some of a request's commands, on their way to the writer.
type part[Command any] struct {
	Server   Server    `json:"server"`
	Commands []Command `json:"commands"`
}

// forward has the writer answer the commands, in parts that go one after another.
func (l *Ledger) forward(ctx context.Context, to role, server Server, commands []events.Command, answers []events.Answer) {
	ctx, cancel := context.WithTimeout(ctx, AnchorWait+5*time.Second)
	defer cancel()
	defer context.AfterFunc(to.term, cancel)()

	var (
		next    = part[jsontext.Value]{Server: server}
		places  []int
		size    int
		refused = map[int64]bool{}
		newest  int64
	)
	give := func(i int, answer events.Answer) {
		if answers[i] = answer; answer.Error == nil {
			newest = max(newest, answer.Entry.I)
		} else if game := commands[i].Game; game != 0 {
			refused[game] = true
		}
	}
	send := func() {
		for k, answer := range l.ask(ctx, to.writer, next) {
			give(places[k], answer)
		}
		next.Commands, places, size = nil, nil, 0
	}
	for i := range commands {
		text, refusal := encodeCommand(&commands[i])
		if refusal != nil || len(places) == partCommands || size+len(text) > partBytes {
			send()
		}
		if game := commands[i].Game; refused[game] {
			refusal = refuseSkipped(game)
		}
		if refusal != nil {
			give(i, events.Answer{Error: refusal})
			continue
		}
		next.Commands, places, size = append(next.Commands, text), append(places, i), size+len(text)
	}
	send()

	// So that the caller can read here what it has just written.
	soon, stop := context.WithTimeout(ctx, time.Second)
	defer stop()
	_ = l.archive.Wait(soon, newest+1)
}

func encodeCommand(c *events.Command) (jsontext.Value, *events.Refusal) {
	if refusal := c.Check(); refusal != nil {
		return nil, refusal
	}
	text, err := c.Append(nil)
	if err != nil || len(text) > events.MaxCommandSize {
		return nil, events.Refusef(events.CodeInvalid, "expected a command of at most %d bytes, whose text is UTF-8", events.MaxCommandSize)
	}
	return text, nil
}

var errWriterAway = errors.New("the process that writes the log did not answer")

// ask returns the writer's answers to one part.
func (l *Ledger) ask(ctx context.Context, writer string, p part[jsontext.Value]) (answers []events.Answer) {
	if len(p.Commands) == 0 {
		return nil
	}
	request, err := json.Marshal(p)
	var reply *nats.Msg
	if err == nil {
		reply, err = l.config.NATS.RequestWithContext(ctx, forwardPrefix+writer, request)
	}
	if err == nil && json.Unmarshal(reply.Data, &answers) == nil && len(answers) == len(p.Commands) {
		return answers
	}
	answers = make([]events.Answer, len(p.Commands))
	refuseAll(answers, refuseUnavailable(errWriterAway))
	return answers
}

// takeForwarded answers the commands that other processes send on, until ctx
// ends. Their budgets bound how many are under way.
func (s *sequencer) takeForwarded(ctx context.Context) error {
	subscription, err := s.config.NATS.SubscribeSync(forwardPrefix + s.name)
	if err != nil {
		return err
	}
	var answering sync.WaitGroup
	defer answering.Wait()
	defer subscription.Unsubscribe() //nolint:errcheck // It fails only if the connection is gone, and the subscription with it.
	for {
		request, err := subscription.NextMsgWithContext(ctx)
		if errors.Is(err, nats.ErrSlowConsumer) {
			continue
		} else if err != nil {
			return err
		}
		answering.Go(func() {
			var p part[events.Command]
			var reply []byte
			if json.Unmarshal(request.Data, &p) == nil {
				reply, _ = json.Marshal(s.answer(ctx, p.Server, p.Commands))
			}
			_ = request.Respond(reply) // without a reply the commands are sent again
		})
	}
}
