package client_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rollbook/rollbook/api/client"
	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/internal/testenv"
)

func TestHonestGamesGiveNoFinding(t *testing.T) {
	for _, terms := range []client.Terms{{}, {Scheme: events.SchemeLive}, liveWithHouse, correspondence} {
		d := newDesk(t, terms)
		d.playTo(events.KindMove, 0)
		d.reload()
		d.playTo("", 0)
		if s := d.table.State(); s.Result.End != events.EndBearoff || len(d.table.Findings()) > 0 {
			t.Errorf("%s: ended with %v and the findings %v", terms.Scheme, s.Result, d.table.Findings())
		}
	}
}

func TestNoDoubleAfterAValueAndNoValueAfterADouble(t *testing.T) {
	d := newDesk(t, live)
	d.playTo(events.KindContribution, 3)
	if !d.table.State().MayDouble {
		t.Fatal("the player may not double before giving a value")
	}
	value := testenv.Must(d.table.Contribute())
	d.reload()
	if _, err := d.table.Cube(events.ActionDouble); !errors.Is(err, client.ErrNotDue) || d.table.State().MayDouble {
		t.Errorf("a double after the value gives %v", err)
	}

	d.log(value)
	d.playTo(events.KindContribution, 5)
	double := testenv.Must(d.table.Cube(events.ActionDouble))
	if _, err := d.table.Contribute(); !errors.Is(err, client.ErrNotDue) {
		t.Errorf("a value after the double gives %v", err)
	}
	d.log(double)
	d.cube(them, events.ActionTake)
	d.playTo(events.KindMove, 5)
	if findings := d.table.Findings(); len(findings) > 0 {
		t.Error(findings)
	}
}

func TestNothingIsGivenOutOfTurn(t *testing.T) {
	d := newDesk(t, liveWithHouse)
	refused := func(when string, give func() (events.Command, error)) {
		t.Helper()
		if c, err := give(); !errors.Is(err, client.ErrNotDue) {
			t.Errorf("%s: gave %+v, %v", when, c, err)
		}
	}
	refused("a value before the commitment", d.table.Contribute)
	d.playTo(events.KindMove, 1)
	testenv.Must(d.table.Move(d.plays()[0]))
	refused("a second move", func() (events.Command, error) { return d.table.Move(d.plays()[1]) })
	d.playTo(events.KindMove, 2)
	refused("a value before the house has moved", d.table.Contribute)
	refused("a roll before the house has moved", d.table.Roll)
	refused("the house's move", func() (events.Command, error) { return d.table.Move(d.plays()[0]) })
	refused("a take of no double", func() (events.Command, error) { return d.table.Cube(events.ActionTake) })
}

func TestTypedValue(t *testing.T) {
	d := newDesk(t, sealed)
	d.playTo(events.KindContribution, 1)
	for _, text := range []string{"", strings.Repeat("я", 33)} {
		if _, err := d.table.ContributeText(text); err == nil {
			t.Errorf("took %q", text)
		}
	}
	typed := testenv.Must(d.table.ContributeText("на удачу"))
	if _, err := d.table.ContributeText("another"); err == nil {
		t.Error("took a second value")
	}
	if asked := testenv.Must(d.table.Contribute()); string(typed.Value) != "на удачу" || string(asked.Value) != "на удачу" {
		t.Errorf("gave %q, and then %q", typed.Value, asked.Value)
	}

	d = newDesk(t, live)
	d.playTo(events.KindContribution, 1)
	if _, err := d.table.ContributeText("a value that the server could guess"); err == nil {
		t.Error("took a typed value for a draw with no anchor")
	}
}

func TestAGapIsNoAlarm(t *testing.T) {
	d := newDesk(t, live)
	d.playTo(events.KindMove, 2)
	held := d.table.After()
	d.move(d.plays()[0])
	d.log(events.Command{Kind: events.KindContribution, N: 3, Seat: new(me), By: events.ByServer})
	if err := d.table.Receive(d.entries[len(d.entries)-1]); !errors.Is(err, client.ErrGap) || d.table.After() != held {
		t.Fatalf("past a gap: %v, and it holds up to entry %d", err, d.table.After())
	}
	if s := d.shown().State(); s.Next != events.KindAnchor || len(d.table.Findings()) > 0 {
		t.Errorf("with the gap filled it waits for %s, and has found %v", s.Next, d.table.Findings())
	}
}

type failingStore struct {
	client.MemoryStore
	err error
}

func (s *failingStore) Append(name string, size int64, lines []byte) error {
	if s.err != nil {
		return s.err
	}
	return s.MemoryStore.Append(name, size, lines)
}

func TestNoValueLeavesUnsaved(t *testing.T) {
	d, store := newDesk(t, live), new(failingStore)
	d.store = store
	d.reload()
	d.playTo(events.KindContribution, 1)
	store.err = errors.New("the disk is full")
	for range 2 {
		if c, err := d.table.Contribute(); !errors.Is(err, store.err) || c.Value != nil {
			t.Fatalf("gave %x, %v", c.Value, err)
		}
	}
	store.err = nil
	value := testenv.Must(d.table.Contribute())
	d.reload()
	d.log(value)
	d.shown()
}

func TestTwoWindowsGiveOneValue(t *testing.T) {
	for _, store := range []client.Store{new(client.MemoryStore), client.FolderStore(t.TempDir())} {
		d := newDesk(t, live)
		d.store = store
		d.reload()
		d.playTo(events.KindContribution, 1)
		first := d.table
		d.reload()
		testenv.Must(first.Contribute())
		if c, err := d.table.Contribute(); !errors.Is(err, client.ErrStale) {
			t.Errorf("%T: the second window gave %x, %v", store, c.Value, err)
		}
	}
}

func TestSavedStateAfterACrash(t *testing.T) {
	d, folder := newDesk(t, live), t.TempDir()
	d.store = client.FolderStore(folder)
	d.reload()
	d.playTo(events.KindMove, 1)
	file := testenv.Must(filepath.Glob(filepath.Join(folder, "*.jsonl")))[0]
	saved := testenv.Must(os.ReadFile(file))
	write := func(text string) {
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}

	write(string(saved) + `{"sent":{"kind":"mo`)
	d.reload()
	d.playTo(events.KindMove, 3)
	d.reload()
	if n := d.table.State().N; n != 3 {
		t.Errorf("after a line that was cut short, the table is at roll %d", n)
	}

	write("damaged\n" + string(saved))
	if _, err := testenv.Must(client.NewDevice(client.DeviceConfig{Store: d.store})).Sit(d.terms, me, myKey); err == nil {
		t.Error("sat down as if a damaged state were an empty one")
	}
}
