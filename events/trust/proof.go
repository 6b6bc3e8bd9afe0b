package trust

import (
	"fmt"
	"strings"

	"github.com/transparency-dev/formats/proof"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/rollbook/rollbook/events"
)

// A Proof shows that an entry is in a signed tree.
type Proof struct {
	Index      int64
	Path       tlog.RecordProof
	Checkpoint Checkpoint
}

// Prove returns the proof of entry index under c, from the hashes of c's tree or
// of any later one.
func Prove(c Checkpoint, index int64, hashes tlog.HashReader) (Proof, error) {
	path, err := tlog.ProveRecord(c.Size, index, hashes)
	if err != nil {
		return Proof{}, fmt.Errorf("proving entry %d of %d: %w", index, c.Size, err)
	}
	return Proof{index, path, c}, nil
}

// Holds reports whether the entry with this leaf hash is the one that p proves.
func (p Proof) Holds(leaf events.Hash) bool {
	return tlog.CheckRecord(p.Path, p.Checkpoint.Size, tlog.Hash(p.Checkpoint.Root), p.Index, tlog.Hash(leaf)) == nil
}

// String spells p in the format of C2SP tlog-proof.
func (p Proof) String() string {
	text := proof.TLogProof{Index: uint64(p.Index), Checkpoint: p.Checkpoint.Note}
	for _, h := range p.Path {
		text.Hashes = append(text.Hashes, h)
	}
	return string(text.Marshal())
}

// ParseProof reads a proof. Its checkpoint is read as by [Peek], and has yet to
// pass [Log.Open]. Any error is an [*events.Fault].
func ParseProof(text string) (Proof, error) {
	// The library refuses a line of 64 KiB, which a sound checkpoint may have.
	head, signed, cut := strings.Cut(text, "\n\n")
	head += "\n\n"
	var read proof.TLogProof
	if !cut || read.Unmarshal([]byte(head)) != nil || string(read.Marshal()) != head || read.Index > events.MaxInt {
		return Proof{}, events.Faultf(events.CodeProof, events.NoEntry, "the text is not a tlog-proof")
	}
	c, err := Peek([]byte(signed))
	if err != nil {
		return Proof{}, err
	}
	p := Proof{Index: int64(read.Index), Checkpoint: c}
	for _, h := range read.Hashes {
		p.Path = append(p.Path, h)
	}
	return p, nil
}
