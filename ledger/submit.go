package ledger

import (
	"context"
	"time"

	"github.com/rollbook/rollbook/events"
)

const (
	// AnchorWait is how long a roll waits for its anchor before it is refused as anchor-pending.
	AnchorWait = 15 * time.Second
	// writerWait is how long commands wait for a ledger that is changing its writer or catching up on its tiles.
	writerWait = 2 * time.Second
)

// Submit logs a game server's commands, and returns an answer for each once its
// entry is durable. Each game's commands are taken in order, and after one is
// refused that game's later ones are skipped. A repeat gets the entry that the
// command made the first time, so after [events.CodeUnavailable], when a command
// may or may not have been logged, it is safe to send it again.
//
// The end of ctx stops a wait for an anchor, but not a write that has begun.
func (l *Ledger) Submit(ctx context.Context, server Server, commands []events.Command) []events.Answer {
	start := time.Now()
	answers := l.answer(ctx, server, commands)
	l.metrics.observe(answers, time.Since(start))
	return answers
}

// answer is Submit without the metrics, which count a forwarded command where it came in.
func (l *Ledger) answer(ctx context.Context, server Server, commands []events.Command) []events.Answer {
	answers := make([]events.Answer, len(commands))
	if refusal := l.submit(ctx, server, commands, answers); refusal != nil {
		refuseAll(answers, refusal)
	}
	return answers
}

func refuseAll(answers []events.Answer, refusal *events.Refusal) {
	for i := range answers {
		answers[i] = events.Answer{Error: refusal}
	}
}

// submit fills in the answers, or refuses all the commands.
func (l *Ledger) submit(ctx context.Context, server Server, commands []events.Command, answers []events.Answer) *events.Refusal {
	if len(commands) > events.MaxCommands {
		return events.Refusef(events.CodeTooLarge, "an array may have at most %d commands", events.MaxCommands)
	}
	if !l.queued.take(server.Name, len(commands)) {
		return events.Refusef(events.CodeOverloaded, "too many commands await their answers: %s may have %d, and all game servers %d; slow down and try again",
			server.Name, l.config.Limits.Share, l.config.Limits.Queue)
	}
	defer l.queued.add(server.Name, -len(commands))

	role, err := l.awaitWriter(ctx)
	if err != nil {
		return refuseUnavailable(err)
	}
	if role.sequencer == nil {
		l.forward(ctx, role, server, commands, answers)
		return nil
	}
	b := batch{sequencer: role.sequencer, server: server, commands: commands, answers: answers}
	b.run(ctx)
	return nil
}

func refuseUnavailable(why error) *events.Refusal {
	return events.Refusef(events.CodeUnavailable, "%v; send the same command again", why)
}

// refuseUnreadable keeps the cause, which names the operator's files, out of the answer.
func (l *Ledger) refuseUnreadable(cause error) *events.Refusal {
	l.log.Error("the log or its index cannot be read", "error", cause)
	return events.Refusef(events.CodeUnavailable, "the ledger cannot read its log just now; send the same command again")
}

func refuseSkipped(game int64) *events.Refusal {
	return events.Refusef(events.CodeSkipped, "game %d: an earlier command of this array was refused, so this one was not tried", game)
}
