package api

import (
	"context"
	"strconv"
	"time"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/ledger/broker"
)

const logSubject = "rollbook.log"

// A publisher sends new entries to the NATS feeds. Like any feed it is a cursor
// into the archive, and so never holds up the ledger.
//
// NATS may drop a message, and a writer may die before it has sent one. A reader
// sees that from prev or last, and fetches what it lacks from rollbook.read.
type publisher struct {
	api      *API
	broker   *broker.Broker
	next     int64
	subjects map[int64]string // of open games
}

// idlePause is how long the publisher rests while it has nobody to tell.
const idlePause = 10 * time.Millisecond

// run publishes until ctx ends, and then what the archive holds by that time.
func (p *publisher) run(ctx context.Context) {
	for p.api.config.Archive.Wait(ctx, p.next+1) == nil && ctx.Err() == nil {
		if !p.catchUp(ctx) {
			time.Sleep(idlePause)
		}
	}
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	p.catchUp(last)
}

// catchUp reports whether it has published up to the archive's size.
func (p *publisher) catchUp(ctx context.Context) bool {
	archive := p.api.config.Archive
	// The size is read first: whoever connects after that cannot expect those entries.
	size := archive.Size()
	if !p.api.config.Ledger.Writing() || !p.broker.Attended() {
		p.next = size
		clear(p.subjects)
		return false
	}
	for p.next < size {
		entries, err := archive.Entries(ctx, p.next, logBatch)
		if err != nil {
			return false
		}
		wholeLog := p.broker.Heard(logSubject)
		for _, e := range entries {
			if wholeLog {
				p.publish(logSubject, e)
			}
			if subject := p.subject(ctx, e); subject != "" && p.broker.Heard(subject) {
				p.publish(subject, e)
			}
			p.next++
		}
	}
	return true
}

func (p *publisher) publish(subject string, e *events.Entry) {
	_ = p.broker.Games.Publish(subject, e.Raw) // fails only while NATS is away, which its readers notice
}

// subject returns the feed of an entry's game, or "" if it has none.
func (p *publisher) subject(ctx context.Context, e *events.Entry) string {
	id, ok := e.GameID()
	if !ok {
		return ""
	}
	subject, known := p.subjects[id]
	if !known {
		seal := e
		if e.Kind != events.KindSeal {
			found, err := p.api.config.Archive.Entries(ctx, id, 1)
			if err != nil {
				return ""
			}
			seal = found[0]
		}
		subject = "rollbook.games." + seal.Seal.Server + "." + strconv.FormatInt(id, 10)
		p.subjects[id] = subject
	}
	if e.Kind == events.KindReveal || e.Kind == events.KindLapse {
		delete(p.subjects, id)
	}
	return subject
}
