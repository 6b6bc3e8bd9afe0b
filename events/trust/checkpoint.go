package trust

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/rollbook/rollbook/events"
)

// MaxSignatures is the most signature lines that package note reads.
const MaxSignatures = 100

// A Checkpoint is a log's signed statement of its size and root.
type Checkpoint struct {
	Origin string
	Size   int64
	Root   events.Hash
	Note   []byte // the whole signed note, with any cosignatures
}

// Text returns the three lines that are signed.
func (c Checkpoint) Text() string {
	return fmt.Sprintf("%s\n%d\n%s\n", c.Origin, c.Size, base64.StdEncoding.EncodeToString(c.Root[:]))
}

// Tree returns the tree that c speaks of.
func (c Checkpoint) Tree() tlog.Tree { return tlog.Tree{N: c.Size, Hash: tlog.Hash(c.Root)} }

// Signatures yields the signature lines of c's note, each with its newline.
func (c Checkpoint) Signatures() iter.Seq[[]byte] {
	_, lines, _ := bytes.Cut(c.Note, []byte("\n\n"))
	return bytes.Lines(lines)
}

// With returns c with more signature lines, each of which ends in a newline.
func (c Checkpoint) With(lines ...[]byte) Checkpoint {
	c.Note = slices.Concat(c.Note, bytes.Join(lines, nil))
	return c
}

// Sign returns the checkpoint of a tree. Its origin is the signer's name.
func Sign(signer note.Signer, size int64, root events.Hash) (Checkpoint, error) {
	c := Checkpoint{Origin: signer.Name(), Size: size, Root: root}
	signed, err := note.Sign(&note.Note{Text: c.Text()}, signer)
	if err != nil {
		return Checkpoint{}, fmt.Errorf("signing a checkpoint: %w", err)
	}
	c.Note = signed
	return c, nil
}

// Peek reads a checkpoint and checks its form, but no signature. It serves to find
// entry 0, which holds the key for [Log.Open]. Any error is an [*events.Fault].
func Peek(signed []byte) (Checkpoint, error) {
	_, err := note.Open(signed, nil)
	unverified, ok := errors.AsType[*note.UnverifiedNoteError](err)
	if !ok {
		fault := faultf("the checkpoint is not a signed note: three lines, an empty one, and up to %d signature lines", MaxSignatures)
		if bytes.Contains(signed, []byte("\r\n")) {
			fault.Cause = "it was copied as text, which changed its line ends to CRLF"
		}
		return Checkpoint{}, fault
	}
	text := unverified.Note.Text
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	if len(lines) != 3 {
		return Checkpoint{}, faultf("the checkpoint has %d lines before its signatures, not 3", len(lines))
	}
	// What does not parse is left at a value that is spelled otherwise.
	size, _ := strconv.ParseInt(lines[1], 10, 64)
	root, _ := tlog.ParseHash(lines[2])
	c := Checkpoint{Origin: lines[0], Size: size, Root: events.Hash(root), Note: signed}
	if c.Origin == "" || c.Size < 0 || c.Size > events.MaxInt+1 || c.Text() != text {
		return Checkpoint{}, faultf("the checkpoint's lines are not an origin, a size in plain decimal and a hash in base64")
	}
	return c, nil
}

func faultf(format string, args ...any) *events.Fault {
	return events.Faultf(events.CodeCheckpoint, events.NoEntry, format, args...)
}

// A Log is the public key of a log. It is safe for concurrent use.
type Log struct {
	key       key
	verifiers note.Verifiers
}

// NewLog returns the log with an Ed25519 verifier key, whose name is its origin.
func NewLog(vkey string) (*Log, error) {
	k, err := parseKey(vkey, typeLog)
	if err != nil {
		return nil, err
	}
	verifier, err := note.NewVerifier(vkey)
	if err != nil {
		return nil, err
	}
	return &Log{k, note.VerifierList(verifier)}, nil
}

// Origin returns the log's name.
func (l *Log) Origin() string { return l.key.name }

// Key returns the log's verifier key.
func (l *Log) Key() string { return l.key.String() }

// Open checks a checkpoint's form, its origin and the log's signature. Other
// signatures are left to [Policy.Quorum]. Any error is an [*events.Fault].
func (l *Log) Open(signed []byte) (Checkpoint, error) {
	c, err := Peek(signed)
	if err != nil {
		return Checkpoint{}, err
	}
	if c.Origin != l.Origin() {
		return Checkpoint{}, faultf("the checkpoint is of the log %+.130q, not of %q", c.Origin, l.Origin())
	}
	if _, err := note.Open(signed, l.verifiers); err != nil {
		return Checkpoint{}, faultf("the checkpoint of size %d is not signed by the log's key, %s", c.Size, l.Key())
	}
	return c, nil
}
