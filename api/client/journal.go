package client

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/rollbook/rollbook/events"
)

// A journal is a table's saved state: all that it was shown and all that it
// gave, in order, as one line of JSON each. It only grows, so saving costs the
// same however long the game is.
type journal struct {
	store   Store
	name    string
	size    int64 // of what is saved
	unsaved []note
}

// A note has one of Entry, Sent and Alarm.
type note struct {
	Entry *events.Entry   `json:"entry,omitzero"`
	Held  int64           `json:"held,omitzero"` // when Entry came, in Unix milliseconds
	Sent  *events.Command `json:"sent,omitzero"`
	Alarm *Finding        `json:"alarm,omitzero"`
}

func (j *journal) add(n note) { j.unsaved = append(j.unsaved, n) }

func (j *journal) save() error {
	if len(j.unsaved) == 0 {
		return nil
	}
	var lines bytes.Buffer
	for i := range j.unsaved {
		if err := json.MarshalWrite(&lines, &j.unsaved[i]); err != nil {
			return err
		}
		lines.WriteByte('\n')
	}
	if err := j.store.Append(j.name, j.size, lines.Bytes()); err != nil {
		return fmt.Errorf("the game cannot be saved: %w", err)
	}
	j.size, j.unsaved = j.size+int64(lines.Len()), j.unsaved[:0]
	return nil
}

// restore lives through the journal again, which finds the same notices.
func (t *Table) restore() error {
	saved, err := t.journal.store.Load(t.journal.name)
	if err != nil {
		return err
	}
	number := 0
	for line := range bytes.Lines(saved) {
		number++
		if err := t.relive(line); err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
	}
	t.journal.size, t.journal.unsaved = int64(len(saved)), nil
	t.reported = len(t.findings)
	return nil
}

func (t *Table) relive(line []byte) error {
	var n note
	if err := json.Unmarshal(line, &n); err != nil {
		return err
	}
	switch {
	case t.stopped():
	case n.Entry != nil:
		return t.take(n.Entry, n.Held)
	case n.Sent != nil && n.Sent.Check() == nil:
		t.sent[step{n.Sent.Kind, n.Sent.N}] = n.Sent
	case n.Alarm != nil:
		t.find(n.Alarm.Kind, n.Alarm.Entry, "%s", n.Alarm.Detail)
	default:
		return errors.New("it holds no entry, command or alarm")
	}
	return nil
}
