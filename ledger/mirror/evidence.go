package mirror

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/mod/sumdb/tlog"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/ledger/internal/durable"
)

// Evidence shows, with no network and no copy of the log, that a key has signed
// two trees which no one log can have.
type Evidence struct {
	Key        string // the log's verifier key
	Held, Seen trust.Checkpoint

	// Where the sizes differ, Prefix is the root that the larger tree has at the
	// smaller size, and Proof is its consistency proof as in RFC 6962, section 2.1.2.
	Prefix tlog.Hash
	Proof  tlog.TreeProof
}

// The files of a folder of evidence.
const (
	keyFile   = "key"
	heldFile  = "held.checkpoint"
	seenFile  = "seen.checkpoint"
	proofFile = "proof" // Prefix and then Proof, a hash in base64 on each line

	maxFile = 1 << 20 // bytes
)

func (e *Evidence) bySize() (small, large trust.Checkpoint) {
	if e.Seen.Size < e.Held.Size {
		return e.Seen, e.Held
	}
	return e.Held, e.Seen
}

// Check returns nil if the evidence proves a fork, and else why it does not.
func (e *Evidence) Check() error {
	log, err := trust.NewLog(e.Key)
	if err != nil {
		return err
	}
	if !events.IsOrigin(log.Origin()) {
		return fmt.Errorf("the key is named %+.130q, as no rollbook log can be", log.Origin())
	}
	for _, c := range []trust.Checkpoint{e.Held, e.Seen} {
		if signed, err := log.Open(c.Note); err != nil || signed.Tree() != c.Tree() {
			return fmt.Errorf("the key has not signed the checkpoint of size %d", c.Size)
		}
	}
	small, large := e.bySize()
	prefix := large.Tree().Hash
	if small.Size < large.Size {
		prefix = e.Prefix
		if tlog.CheckTree(e.Proof, large.Size, large.Tree().Hash, small.Size, prefix) != nil {
			return errors.New("the proof does not lead to the larger checkpoint's root")
		}
	}
	if prefix == small.Tree().Hash {
		return errors.New("the two checkpoints agree")
	}
	return nil
}

// Save writes the evidence to a folder, durably.
func (e *Evidence) Save(dir string) error {
	var proof []byte
	if e.Held.Size != e.Seen.Size {
		for _, hash := range append([]tlog.Hash{e.Prefix}, e.Proof...) {
			proof = fmt.Appendln(proof, hash)
		}
	}
	return durable.WriteFiles([]durable.File{
		{Path: filepath.Join(dir, keyFile), Data: fmt.Appendln(nil, e.Key)},
		{Path: filepath.Join(dir, heldFile), Data: e.Held.Note},
		{Path: filepath.Join(dir, seenFile), Data: e.Seen.Note},
		{Path: filepath.Join(dir, proofFile), Data: proof},
	})
}

// LoadEvidence reads a folder that [Evidence.Save] wrote, and leaves it to
// [Evidence.Check] to say whether it holds. No error is an [*events.Fault]:
// anyone can make up a folder.
func LoadEvidence(dir string) (*Evidence, error) {
	e := new(Evidence)
	for _, file := range []struct {
		name  string
		parse func(text string) error
	}{
		{keyFile, func(text string) error { e.Key = text; return nil }},
		{heldFile, func(text string) (err error) { e.Held, err = trust.Peek([]byte(text + "\n")); return err }},
		{seenFile, func(text string) (err error) { e.Seen, err = trust.Peek([]byte(text + "\n")); return err }},
		{proofFile, e.parseProof},
	} {
		path := filepath.Join(dir, file.name)
		text, err := readText(path)
		if err != nil {
			return nil, fmt.Errorf("%w; name a folder under a mirror's %s/", err, forksDir)
		}
		if err := file.parse(text); err != nil {
			return nil, fmt.Errorf("%s: %s", path, err.Error())
		}
	}
	return e, nil
}

func (e *Evidence) parseProof(text string) error {
	for i, word := range strings.Fields(text) {
		hash, err := tlog.ParseHash(word)
		switch {
		case err != nil:
			return fmt.Errorf("line %d is not a hash in base64", i+1)
		case i == 0:
			e.Prefix = hash
		default:
			e.Proof = append(e.Proof, hash)
		}
	}
	return nil
}

// readText undoes what mail and editors do to a file that is passed around.
func readText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(transform.NewReader(io.LimitReader(file, maxFile), unicode.BOMOverride(transform.Nop)))
	return strings.TrimSpace(strings.ReplaceAll(string(text), "\r\n", "\n")), err
}
