//go:build faults && linux

package ordeal

import (
	"fmt"
	"maps"
	"net/http"
	"sync"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/tiles"
)

// promises are all that clients have been told.
type promises struct {
	mu      sync.Mutex
	entries map[int64]events.Hash // acknowledged, by index
	roots   map[int64]events.Hash // served, by size
	size    int64                 // past the newest of the entries
}

func newPromises() *promises {
	return &promises{entries: map[int64]events.Hash{}, roots: map[int64]events.Hash{}}
}

// upTo returns a copy of the promises about the log's first entries.
func (p *promises) upTo(size int64) *promises {
	p.mu.Lock()
	defer p.mu.Unlock()
	kept := newPromises()
	kept.entries, kept.roots, kept.size = maps.Clone(p.entries), maps.Clone(p.roots), min(p.size, size)
	maps.DeleteFunc(kept.entries, func(i int64, _ events.Hash) bool { return i >= size })
	return kept
}

func (p *promises) acknowledged() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.entries)
}

func (w *world) noteEntry(e *events.Entry) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if earlier, ok := w.entries[e.I]; ok && earlier != e.Hash {
		w.Errorf("two entries were acknowledged as number %d; the second is %s", e.I, e.Raw)
	}
	w.entries[e.I], w.size = e.Hash, max(w.size, e.I+1)
}

// noteCheckpoint returns the one that a ledger serves. Its size is 0 if there is none.
func (w *world) noteCheckpoint(l *ledger) trust.Checkpoint {
	status, note := l.call("/log/checkpoint", "", "")
	if status != http.StatusOK {
		return trust.Checkpoint{}
	}
	c, err := trust.Peek([]byte(note))
	w.mu.Lock()
	defer w.mu.Unlock()
	if earlier, ok := w.roots[c.Size]; err != nil || ok && earlier != c.Root {
		w.Errorf("a fork, or no checkpoint (%v):\n%s", err, note)
	}
	w.roots[c.Size] = c.Root
	return c
}

// check holds the log, as each running ledger serves it, against all the promises.
func (w *world) check() {
	w.Helper()
	checked := 0
	for _, l := range w.ledgers {
		if url := l.url.Load(); url != nil {
			var last trust.Checkpoint
			testenv.Eventually(w, fmt.Sprintf("a checkpoint of %d entries", w.size), func() bool {
				last = w.noteCheckpoint(l)
				return last.Size >= max(w.size, 1)
			})
			w.checkTree(*url, last)
			w.rollbook(append([]string{"audit", *url, "--json", "--chain", w.drand.chain}, w.policy...)...).expect(0, `"verdict": ?"verified"`)
			checked++
		}
	}
	if checked == 0 || len(w.entries) == 0 {
		w.Fatal("there was nothing to check")
	}
	w.Logf("checked %d acknowledged entries and %d served checkpoints", len(w.entries), len(w.roots))
}

func (w *world) checkTree(url string, last trust.Checkpoint) {
	w.Helper()
	reader, err := tiles.Open(url)
	w.must(err)
	tree := reader.Tree(last.Tree())
	for first := int64(0); first < last.Size; first += tiles.Width {
		bundle, err := tree.Bundle(w.Context(), first/tiles.Width)
		w.must(err)
		for k, entry := range bundle {
			if promised, ok := w.entries[first+int64(k)]; ok && promised != events.LeafHash(entry) {
				w.Fatalf("an acknowledged entry has given way to %s", entry)
			}
		}
	}
	for size, promised := range w.roots {
		if size > last.Size {
			// It may have come from another process, which is ahead of this one.
			testenv.Eventually(w, fmt.Sprintf("%s to reach a served checkpoint of %d", url, size), func() bool {
				note, _ := reader.Checkpoint(w.Context())
				last, _ = trust.Peek(note)
				return last.Size >= size
			})
			tree = reader.Tree(last.Tree())
		}
		if root, err := tlog.TreeHash(size, tree.Hashes(w.Context())); err != nil || events.Hash(root) != promised {
			w.Fatalf("the served checkpoint of size %d is no part of the last: %v", size, err)
		}
	}
}
