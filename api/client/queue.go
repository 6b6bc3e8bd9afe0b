package client

import (
	"context"
	"runtime"
	"sync"
	"time"

	"github.com/rollbook/rollbook/events"
)

const (
	// lanes is the number of arrays in flight. With more than one, the ledger
	// decodes the next while the last goes to disk.
	lanes = 4
	// An array and its answer both fit into NATS's default payload of 1 MiB.
	batchCommands = 500
	batchBytes    = 128 << 10
)

// A queue gathers commands into arrays with no timer: a command goes at once if
// a lane is free, and else with all that come before one is.
type queue struct {
	mu      sync.Mutex
	waiting []*batch // all but the last are full
	busy    int      // lanes
	halved  int      // times that the limit on an array is halved
	usual   int      // bytes of a recent array, which the next one is likely to need
}

type batch struct {
	body []byte // the array, less its closing bracket
	size int

	done    chan struct{} // closed once one of the two below is set
	answers []events.Answer
	err     error
}

// spaces are where commands are spelled, outside the queue's lock.
var spaces = sync.Pool{New: func() any { return new([256]byte) }}

// send has one command answered, in an array with those of other calls. It must
// not be a roll whose anchor is pending, which would hold up the rest.
func (c *Client) send(ctx context.Context, command *events.Command) (answer events.Answer, err error) {
	if refusal := command.Check(); refusal != nil {
		return answer, refusal
	}
	err = c.retry(ctx, func() error {
		space := spaces.Get().(*[256]byte)
		text, err := appendCommand(space[:0], command)
		if err != nil {
			return err
		}
		b, place := c.enqueue(text)
		spaces.Put(space)
		select {
		case <-b.done:
		case <-ctx.Done():
			return ctx.Err()
		}
		if b.err != nil {
			return b.err
		}
		if answer = b.answers[place]; answer.Error != nil {
			return answer.Error
		}
		return nil
	})
	return answer, err
}

func (c *Client) enqueue(command []byte) (b *batch, place int) {
	q := &c.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.waiting) > 0 {
		b = q.waiting[len(q.waiting)-1]
	}
	if b != nil && b.size < batchCommands>>q.halved && len(b.body)+len(command) < batchBytes {
		b.body = append(b.body, ',')
	} else {
		b = &batch{body: append(make([]byte, 0, q.usual+256), '['), done: make(chan struct{})}
		q.waiting = append(q.waiting, b)
		if q.busy < lanes {
			q.busy++
			go c.drain()
		}
	}
	b.body = append(b.body, command...)
	b.size++
	return b, b.size - 1
}

// drain is one lane. It works under the client's context, so that no call's
// cancellation reaches another.
func (c *Client) drain() {
	for {
		runtime.Gosched() // callers that are ready to run join this array, not the next
		b := c.queue.take()
		if b == nil {
			return
		}
		b.answers, b.err = c.exchange(b)
		close(b.done)
	}
}

// take returns the oldest array, or frees the lane if there is none.
func (q *queue) take() *batch {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.waiting) == 0 {
		q.busy--
		return nil
	}
	b := q.waiting[0]
	q.waiting[0], q.waiting = nil, q.waiting[1:]
	q.usual = max(len(b.body), q.usual/2)
	return b
}

func (c *Client) exchange(b *batch) ([]events.Answer, error) {
	start := time.Now()
	ctx, cancel := context.WithTimeout(c.life, c.timeout)
	defer cancel()
	body, err := c.transport.post(ctx, commands, append(b.body, ']'))
	c.queue.adapt(b.size, ctx.Err() != nil, time.Since(start) < c.timeout/4)
	if err != nil {
		return nil, err
	}
	return decodeAnswers(body, b.size)
}

// adapt makes arrays smaller when one has timed out, and larger again when they
// are quick. Else a slow ledger could be sent the same array for ever, and never finish it.
func (q *queue) adapt(size int, timedOut, quick bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case timedOut:
		for batchCommands>>q.halved > max(size/4, 1) {
			q.halved++
		}
	case quick && q.halved > 0 && size >= batchCommands>>q.halved:
		q.halved--
	}
}
