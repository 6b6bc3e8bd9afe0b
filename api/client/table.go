package client

import (
	"crypto/ed25519"
	"fmt"
	"slices"
	"sync"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/beacon"
	"github.com/rollbook/rollbook/events/dice"
)

// A Table is one seat's view of one game, on its own device. An app shows its
// [Table.State] and nothing that the server says besides.
//
// It is safe for concurrent use. After an alarm, each method that can fail
// returns that [*Finding].
type Table struct {
	device *Device
	terms  Terms
	seat   events.Seat
	key    ed25519.PrivateKey

	mu      sync.Mutex
	history history
	sent    map[step]*events.Command
	journal journal

	alarm    *Finding
	findings []*Finding
	reported int // findings that Report has had

	slow     []slowCheck
	checking bool
	idle     sync.Cond // signalled when checking ends
}

// A step is one thing that this seat does at most once.
type step struct {
	kind events.Kind
	n    int
}

// State returns the game as the entries so far have it.
func (t *Table) State() State {
	t.mu.Lock()
	defer t.mu.Unlock()
	s := t.history.state()
	if s.MayDouble && t.gaveValue() {
		s.MayDouble = false
	}
	return s
}

// After returns the index of the newest entry, or 0 before the seal. After a
// reconnect, ask the game server for the entries past it.
func (t *Table) After() int64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.history.newest()
}

// Entries returns the entries that the table has accepted, past an index.
func (t *Table) Entries(after int64) []*events.Entry {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.history.after(after)
}

// Findings returns the notices so far, and the alarm if there is one.
func (t *Table) Findings() []*Finding {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.findings)
}

// Wait returns once the checks in the background are done, with the alarm or nil.
func (t *Table) Wait() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	for t.checking {
		t.idle.Wait()
	}
	if t.alarm != nil {
		return t.alarm
	}
	return nil
}

// gaveValue reports whether the server may know the next roll for a value that has left.
func (t *Table) gaveValue() bool {
	g := t.history.game
	return g.PerRoll() && t.sent[step{events.KindContribution, g.N()}] != nil
}

func (t *Table) stopped() bool { return t.alarm != nil }

func (t *Table) find(kind FindingKind, entry int64, format string, args ...any) {
	if t.stopped() {
		return
	}
	f := &Finding{kind, entry, fmt.Sprintf(format, args...)}
	if f.IsAlarm() {
		t.alarm = f
		t.journal.add(note{Alarm: f})
	}
	t.findings = append(t.findings, f)
}

// settle saves what is new, and returns the alarm if there is one.
func (t *Table) settle() error {
	err := t.journal.save()
	if t.alarm != nil {
		return t.alarm
	}
	return err
}

// release unlocks the table, and then reports, so that Report may use the table.
func (t *Table) release() {
	fresh := t.findings[t.reported:]
	t.reported = len(t.findings)
	if len(t.slow) > 0 && !t.checking {
		t.checking = true
		go t.checkSlowly()
	}
	t.mu.Unlock()
	if report := t.device.config.Report; report != nil {
		for _, f := range fresh {
			report(t, f)
		}
	}
}

// A slowCheck is of a signature or a beacon. Dice are not kept waiting for one.
type slowCheck struct {
	entry int64
	holds func() bool
	flaw  string
}

func (t *Table) checkSlowly() {
	t.mu.Lock()
	defer t.release()
	for len(t.slow) > 0 {
		checks := t.slow
		t.slow = nil
		t.mu.Unlock()
		failed := slices.IndexFunc(checks, func(c slowCheck) bool { return !c.holds() })
		t.mu.Lock()
		if failed >= 0 {
			c := checks[failed]
			t.find(AlarmFault, c.entry, "entry %d: %s", c.entry, c.flaw)
			_ = t.settle() // an alarm that is not saved is found again after a reload
		}
	}
	t.checking = false
	t.idle.Broadcast()
}

// later puts off the slow checks of one entry.
type later struct {
	table *Table
	entry int64
}

func (l later) Beacon(round int64, signature events.BeaconSignature) bool {
	holds := func() bool { return l.table.device.verify(beacon.Beacon{Round: round, Signature: signature}) }
	l.table.slow = append(l.table.slow, slowCheck{l.entry, holds, fmt.Sprintf("the anchor is not round %d of the drand chain that this app trusts", round)})
	return true
}

func (l later) Signature(s dice.Signed) bool {
	l.table.slow = append(l.table.slow, slowCheck{l.entry, s.Verify, "the contribution's sig is not its seat's"})
	return true
}
