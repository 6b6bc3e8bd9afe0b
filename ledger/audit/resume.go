package audit

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sort"

	"golang.org/x/sync/errgroup"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/ledger/internal/durable"
	"github.com/rollbook/rollbook/ledger/tiles"
)

// ErrOtherLog refuses a saved state of another log than the one that is read.
var ErrOtherLog = errors.New("what was checked so far is another log")

type snapshot struct {
	Genesis, Checkpoint, Auditor []byte
}

// pack spells a value and its hash, so that damage never turns into a false verdict.
func pack(value any) []byte {
	var b bytes.Buffer
	if err := gob.NewEncoder(&b).Encode(value); err != nil {
		panic(err) // only for a type that gob cannot spell
	}
	sum := sha256.Sum256(b.Bytes())
	return append(b.Bytes(), sum[:]...)
}

func unpack(packed []byte, value any) error {
	end := len(packed) - sha256.Size
	if end < 0 || sha256.Sum256(packed[:end]) != [sha256.Size]byte(packed[end:]) || gob.NewDecoder(bytes.NewReader(packed[:end])).Decode(value) != nil {
		return verify.ErrDamaged
	}
	return nil
}

// Snapshot returns what [Audit.Resume] needs besides the open entries, or nil if
// nothing has been checked. It may be called from a hook.
func (a *Audit) Snapshot() []byte {
	if a.Size() == 0 {
		return nil
	}
	return pack(snapshot{a.genesis.Raw, a.checkpoint.Note, a.auditor.Snapshot()})
}

// OpenEntries returns the indexes of all entries of games with no reveal, ascending.
func (a *Audit) OpenEntries() []int64 {
	if a.auditor == nil {
		return nil
	}
	return a.auditor.OpenEntries()
}

// Resume sets a new audit to where a snapshot was taken. It reads only the entries
// that were open then, and shows them to the hook Entry with Replaying set.
// Its errors are those of [Audit.Run], [verify.ErrDamaged], [ErrOtherLog] and
// [verify.ErrOtherTrust]. After that last one the audit can run from entry 0, and
// still notices a fork. After any other it must be resumed again before it runs.
func (a *Audit) Resume(ctx context.Context, saved []byte, open []int64) error {
	if len(saved) == 0 {
		return nil
	}
	var s snapshot
	if err := unpack(saved, &s); err != nil {
		return err
	}
	genesis, judge, err := openGenesis(s.Genesis, s.Checkpoint, a.options.Trust)
	if err != nil {
		return fmt.Errorf("%w: %s", ErrOtherLog, err.Error()) // no fault of the log that is read
	}
	a.start(genesis, judge)
	if a.checkpoint, err = judge.Log().Open(s.Checkpoint); err != nil {
		return err
	}
	if err := a.auditor.Restore(s.Auditor); err != nil {
		return err
	}
	tree, err := a.newestTree(ctx)
	for err == nil && len(open) > 0 {
		var entries []*events.Entry
		if entries, err = readSome(ctx, tree, open); err == nil {
			open, err = open[len(entries):], a.auditor.Replay(entries)
		}
	}
	return err
}

// newestTree returns the tree of the source's checkpoint, if it starts with the one
// that is held. The partial tiles of that one may be gone by now.
func (a *Audit) newestTree(ctx context.Context) (*tiles.Tree, error) {
	note, err := a.reader.Checkpoint(ctx)
	if err != nil {
		return nil, err
	}
	c, err := a.judge.Log().Open(note)
	if err != nil {
		if other, _, unsound := readGenesis(ctx, a.reader, note, a.options.Trust); unsound == nil {
			err = fmt.Errorf("%w: its key is %s, and that of %v is %s", ErrOtherLog, a.genesis.Genesis.Key, a.reader, other.Genesis.Key)
		}
		return nil, err
	}
	tree := a.reader.Tree(c.Tree())
	return tree, a.checkGrowth(ctx, c, tree)
}

// readSome returns the entries of the first of some ascending indexes, as many as lie in a batch's bundles.
func readSome(ctx context.Context, tree *tiles.Tree, indexes []int64) ([]*events.Entry, error) {
	var readers errgroup.Group
	readers.SetLimit(remoteReaders)
	entries := make([]*events.Entry, min(len(indexes), BatchSize))
	taken := 0
	for bundles := 0; bundles < batchBundles && taken < len(entries); bundles++ {
		first, rest := taken, indexes[taken:len(entries)]
		rest = rest[:sort.Search(len(rest), func(i int) bool { return rest[i]/tiles.Width > rest[0]/tiles.Width })]
		taken += len(rest)
		readers.Go(func() error {
			found, err := tree.Entries(ctx, rest)
			copy(entries[first:], found)
			return err
		})
	}
	return entries[:taken], readers.Wait()
}

type savedFile struct {
	Snapshot []byte
	Open     []int64
}

// Save writes all that [Audit.Load] needs to a file, durably.
func (a *Audit) Save(path string) error {
	return durable.WriteFile(path, pack(savedFile{a.Snapshot(), a.OpenEntries()}), 0o600)
}

// Load is [Audit.Resume] from a file. If there is no such file it does nothing.
func (a *Audit) Load(ctx context.Context, path string) error {
	packed, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var file savedFile
	if err == nil {
		err = unpack(packed, &file)
	}
	if err != nil {
		return err
	}
	return a.Resume(ctx, file.Snapshot, file.Open)
}

// Stale reports whether an error of [Audit.Resume] lies with the saved state alone,
// so that a new audit from entry 0 is the cure.
func Stale(err error) bool {
	return errors.Is(err, verify.ErrDamaged) || errors.Is(err, verify.ErrOtherTrust)
}
