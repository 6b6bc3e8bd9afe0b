package stream

import (
	"context"
	"time"
)

const (
	renewEvery = 500 * time.Millisecond
	// leaseTerm is how long a lease must stand unrenewed, by a rival's own
	// monotonic clock, before that rival takes it. No two clocks are compared.
	leaseTerm = 3 * time.Second
)

// A Lease names the process that should write.
type Lease struct{ value Value }

// A Candidate seeks and keeps a lease. It is not safe for concurrent use.
type Candidate struct {
	lease    Value
	name     string
	holder   string
	revision uint64
	since    time.Time // when that revision was first seen
}

// Candidate returns a seeker of the lease, whose name no other process has.
func (l Lease) Candidate(name string) *Candidate { return &Candidate{lease: l.value, name: name} }

// Run takes the lease whenever it is free and renews it, until ctx ends. It
// calls changed with each new holder. While NATS is away nothing changes.
func (c *Candidate) Run(ctx context.Context, changed func(holder string)) {
	tick := time.NewTicker(renewEvery)
	defer tick.Stop()
	for {
		before := c.holder
		c.try(ctx)
		if c.holder != before {
			changed(c.holder)
		}
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
	}
}

func (c *Candidate) try(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, 2*renewEvery)
	defer cancel()
	if c.holder == c.name && c.claim(ctx, c.name) == nil {
		return
	}
	holder, revision, err := c.lease.get(ctx)
	if err != nil {
		c.since = time.Now() // the holder may be as cut off as we are
		return
	}
	if revision != c.revision || string(holder) != c.holder {
		c.revision, c.since = revision, time.Now()
	}
	// A read may come from a replica that is behind, so only a write makes c the holder.
	rivals := len(holder) > 0 && string(holder) != c.name
	if (!rivals || time.Since(c.since) >= leaseTerm) && c.claim(ctx, c.name) == nil {
		return
	}
	if rivals {
		c.holder = string(holder)
	}
}

// claim writes the lease if nobody has since c last saw it.
func (c *Candidate) claim(ctx context.Context, holder string) error {
	revision, err := c.lease.store.Update(ctx, c.lease.key, []byte(holder), c.revision)
	if err == nil {
		c.holder, c.revision, c.since = holder, revision, time.Now()
	}
	return err
}

// Resign frees the lease, if c holds it, so that no rival has to wait for it to run out.
func (c *Candidate) Resign(ctx context.Context) {
	holder, revision, err := c.lease.get(ctx)
	if err == nil && string(holder) == c.name {
		c.revision = revision
		_ = c.claim(ctx, "") // if this fails, it runs out
	}
}
