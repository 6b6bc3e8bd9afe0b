package projector

import (
	"bytes"
	"context"
	"errors"
	"testing"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/audit"
	"github.com/rollbook/rollbook/ledger/logtest"
	"github.com/rollbook/rollbook/projector/export"
)

func TestAServedTranscriptIsTheExportedOne(t *testing.T) {
	l := logtest.Build(t, logtest.Config{Games: 4, Seal: func(k int, c *events.Command) string {
		if c.Match, c.Number, c.Players = "m", int64(4-k), &[2]string{"ann", "bob"}; k == 0 {
			c.Match, c.Rules = "nardy", events.RulesDice
		}
		return ""
	}})
	d, c := newDatabase(t), configOf(l)
	d.fill(c)
	entries := map[int64][]*events.Entry{}
	testenv.Must(audit.New(c.Source, audit.Options{Entry: func(e *events.Entry, g *verify.Game) error {
		if g != nil {
			entries[g.ID] = append(entries[g.ID], new(*e))
		}
		return nil
	}}).Run(t.Context()))
	entriesOf := func(_ context.Context, game int64) ([]*events.Entry, error) { return entries[game], nil }

	var exported bytes.Buffer
	testenv.Must(export.Write(t.Context(), &exported, c.Source, export.Options{Format: export.Mat, Filter: export.Filter{Match: "m"}}))
	_, want, _ := bytes.Cut(exported.Bytes(), []byte("\n"))
	if got, err := d.Transcript(t.Context(), logtest.Server, "m", entriesOf); err != nil || !bytes.Equal(got, want) {
		t.Errorf("%v: got\n%s\nwant\n%s", err, got, want)
	}
	for match, want := range map[string]error{"nardy": ErrInvalid, "other": ErrUnknownMatch} {
		if _, err := d.Transcript(t.Context(), logtest.Server, match, entriesOf); !errors.Is(err, want) {
			t.Errorf("%s: %v", match, err)
		}
	}
}
