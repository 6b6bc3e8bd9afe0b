package index

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
)

// A model is a log of made-up entries, which answers every look-up the slow way.
type model struct {
	t      *testing.T
	random *rand.Rand
	log    []*events.Entry
	open   []int64
	read   int64 // entries that an index has asked for
}

func newModel(t *testing.T, seed uint64) *model {
	return &model{t: t, random: rand.New(rand.NewPCG(seed, 0))}
}

func (m *model) check(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

func (m *model) size() int64 { return int64(len(m.log)) }

func (m *model) grow(n int) []*events.Entry {
	for range n {
		e := &events.Entry{Stamp: events.Stamp{I: m.size()}, Hash: events.LeafHash(fmt.Append(nil, m.random.Uint64()))}
		switch dice, k := m.random.IntN(20), m.random.IntN(max(len(m.open), 1)); {
		case len(m.open) == 0 || dice < 3:
			e.Kind, m.open = events.KindSeal, append(m.open, e.I)
			e.Seal = &events.Seal{Server: fmt.Sprint("s", k%2), Match: fmt.Sprint("m", e.I/10), Number: e.I, Commitment: events.Commitment(e.Hash)}
		case dice == 3:
			c := trust.Checkpoint{Origin: "log", Size: e.I - m.random.Int64N(min(e.I, 9))}
			e.Kind, e.Checkpoint = events.KindWitness, []byte(c.Text()+"\n— log AAAAAAAA\n")
		case dice < 6:
			e.Kind, e.Game = []events.Kind{events.KindReveal, events.KindLapse}[dice%2], m.open[k]
			m.open = slices.Delete(m.open, k, k+1)
		default:
			e.Kind, e.Game = events.KindRoll, m.open[k]
		}
		m.log = append(m.log, e)
	}
	return m.log[len(m.log)-n:]
}

func (m *model) source(_ context.Context, from, to int64, each func([]*events.Entry) error) error {
	m.read += to - from
	for batch := range slices.Chunk(m.log[from:to], 100) {
		if err := each(batch); err != nil {
			return err
		}
	}
	return nil
}

func (m *model) openIndex(dir string) *Index {
	m.t.Helper()
	m.read = 0
	x, err := Open(m.t.Context(), dir, m.size(), m.source, slog.New(slog.DiscardHandler))
	m.check(err)
	return x
}

func (m *model) same(what string, got []int64, err error, want []int64) {
	m.t.Helper()
	if err != nil || !slices.Equal(got, want) {
		m.t.Fatalf("%s at size %d: %v, %v; want %v", what, m.size(), got, err, want)
	}
}

func (m *model) compare(x *Index) {
	m.t.Helper()
	games := map[int64][]int64{}
	var seals []int64
	for _, e := range m.log {
		if id, ok := e.GameID(); ok {
			games[id] = append(games[id], e.I)
		}
		if e.Seal != nil {
			seals = slices.Insert(seals, 0, e.I)
			m.compareSeal(x, e)
		}
	}
	for id := int64(-1); id <= m.size(); id++ {
		got, err := x.Game(id)
		m.same(fmt.Sprint("game ", id), got, err, games[id])
	}
	for _, n := range []int{0, 3, 1000} {
		got, err := x.Recent(n)
		m.same("recent", got, err, seals[:min(n, len(seals))])
	}
	var got, want []int64
	for _, id := range m.open {
		want = append(want, games[id]...)
	}
	err := x.OpenGames(func(indexes []int64) { got = append(got, indexes...) })
	slices.Sort(got)
	slices.Sort(want)
	m.same("open games", slices.Compact(got), err, want)
	m.compareWitnessed(x, m.random.Int64N(m.size()))
}

func (m *model) compareSeal(x *Index, e *events.Entry) {
	for _, server := range []string{"s0", "s1"} {
		sealed, isSealed, err := x.Sealed(server, e.Seal.Match, e.Seal.Number)
		committed, isCommitted, err2 := x.Committed(server, e.Seal.Commitment)
		m.check(errors.Join(err, err2))
		if want := server == e.Seal.Server; isSealed != want || isCommitted != want || want && (sealed != e.I || committed != e.I) {
			m.t.Fatalf("seal %d of %s, asked of %s: %d %v, %d %v", e.I, e.Seal.Server, server, sealed, isSealed, committed, isCommitted)
		}
	}
}

func (m *model) compareWitnessed(x *Index, entry int64) {
	var want []int64
	for size := entry + 1; size <= entry+60; size++ {
		for _, e := range m.log[min(size, m.size()):min(size+9, m.size())] {
			if c, err := trust.Peek(e.Checkpoint); err == nil && c.Size == size {
				want = append(want, e.I)
			}
		}
	}
	got, err := x.Witnessed(entry, entry+60, 3)
	m.same("witnessed", got, err, want[:min(3, len(want))])
}

func TestLookUpsAgreeWithTheLog(t *testing.T) {
	m, dir := newModel(t, 1), t.TempDir()
	x := m.openIndex(dir)
	for range 40 {
		x.Add(m.grow(1 + m.random.IntN(40)))
		m.check(x.Commit(m.size() - m.random.Int64N(3)*30))
		if m.random.IntN(5) == 0 {
			m.check(x.Close())
			x = m.openIndex(dir)
		}
		m.compare(x)
	}
	m.check(x.Close())
	if _, err := x.Game(0); !errors.Is(err, ErrClosed) {
		t.Error(err)
	}
}

// saved returns the folder of a closed index of the whole model.
func (m *model) saved() string {
	dir := m.t.TempDir()
	m.check(m.openIndex(dir).Close())
	return dir
}

func TestAStartReadsOnlyWhatIsNew(t *testing.T) {
	m := newModel(t, 2)
	m.grow(500)
	dir := m.saved()
	m.grow(20)
	x := m.openIndex(dir)
	defer x.Close()
	if m.compare(x); m.read != 21 { // with the stamped one
		t.Errorf("%d entries were read", m.read)
	}
}

func TestAnIndexOfAnotherLogIsRebuilt(t *testing.T) {
	for _, size := range []int{200, 300, 400} {
		other, m := newModel(t, 3), newModel(t, 4)
		other.grow(size)
		m.grow(300)
		x := m.openIndex(other.saved())
		m.compare(x)
		m.check(x.Close())
	}
}

func TestDamageToAnyFileIsHealed(t *testing.T) {
	m := newModel(t, 5)
	m.grow(1500)
	clean := m.saved()
	files, err := os.ReadDir(clean)
	m.check(err)
	healed := 0
	for _, file := range files {
		data, err := os.ReadFile(filepath.Join(clean, file.Name()))
		m.check(err)
		versions := [][]byte{nil, data[:len(data)/2]}
		for at := 0; at < len(data); at += len(data)/6 + 1 {
			flipped := slices.Clone(data)
			flipped[at] ^= 4
			versions = append(versions, flipped)
		}
		for _, version := range versions {
			dir := t.TempDir()
			m.check(os.CopyFS(dir, os.DirFS(clean)))
			path := filepath.Join(dir, file.Name())
			if m.check(os.Remove(path)); version != nil {
				m.check(os.WriteFile(path, version, 0o600))
			}
			x := m.openIndex(dir)
			atStart := m.read
			if m.compare(x); m.read > atStart {
				healed++
			}
			m.check(x.Close())
		}
	}
	if healed == 0 {
		t.Error("no damage was first found by a look-up")
	}
}
