package witness

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"slices"
	"sync"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
)

// A followed is a log as a witness knows it.
type followed struct {
	origin string
	keys   []note.Verifier

	mu     sync.Mutex
	held   trust.Checkpoint // durable, unless it is the empty tree
	closed bool
}

// originHash names a log in the specification's URLs, and here also on disk.
func originHash(origin string) string { return events.Hash(sha256.Sum256([]byte(origin))).String() }

func parseLogs(vkeys []string) (map[string]*followed, error) {
	if len(vkeys) == 0 {
		return nil, errors.New("a witness needs the verifier key of at least one log")
	}
	logs, seen := map[string]*followed{}, map[string]bool{}
	for _, vkey := range vkeys {
		// This check is stricter than package note's, and says what is wrong.
		if _, err := trust.NewLog(vkey); err != nil {
			return nil, fmt.Errorf("the log's key: %w", err)
		}
		key, err := note.NewVerifier(vkey)
		if err != nil {
			return nil, fmt.Errorf("the log's key: %w", err)
		}
		id := originHash(key.Name())
		if logs[id] == nil {
			logs[id] = &followed{origin: key.Name(), held: trust.Checkpoint{Root: sha256.Sum256(nil)}}
		}
		if !seen[vkey] {
			logs[id].keys, seen[vkey] = append(logs[id].keys, key), true
		}
	}
	return logs, nil
}

// load never starts over from a damaged file: a witness that forgets can be
// shown a second log.
func (l *followed) load(f *folder) error {
	path := f.heldPath(l.origin)
	signed, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	c, err := trust.Peek(signed)
	if err == nil && c.Origin == l.origin {
		if l.held, err = l.verify(c); err == nil {
			return nil
		}
	}
	return fmt.Errorf("%s is not a checkpoint of %s under the given keys; "+
		"if the log has changed its key, give the old one too, and otherwise start a new witness in a new folder", path, l.origin)
}

// verify returns c with the log's own signatures alone, since anyone can add others.
func (l *followed) verify(c trust.Checkpoint) (trust.Checkpoint, error) {
	keys := note.VerifierList(l.keys...)
	n, err := note.Open(c.Note, keys)
	if err != nil {
		return c, err
	}
	// Package note looks at a key's first line alone. The specification refuses any false one.
	if lines := slices.Collect(c.Signatures()); len(lines) > len(n.Sigs)+len(n.UnverifiedSigs) {
		for _, line := range lines {
			_, err := note.Open(append([]byte(n.Text+"\n"), line...), keys)
			if _, invalid := errors.AsType[*note.InvalidSignatureError](err); invalid {
				return c, err
			}
		}
	}
	c.Note, err = note.Sign(&note.Note{Text: n.Text, Sigs: n.Sigs})
	return c, err
}

// A refusal is an answer that the specification prescribes.
type refusal struct {
	status int
	reason string
}

func (r refusal) Error() string { return r.reason }

var (
	errUnknown  = refusal{http.StatusNotFound, "this witness does not follow that log"}
	errUnsigned = refusal{http.StatusForbidden, "the checkpoint is not signed by the log's key"}
	errShrinks  = refusal{http.StatusBadRequest, "the old size is above the checkpoint's"}
	errNeedless = refusal{http.StatusUnprocessableEntity, "a proof from size 0, or between trees of one size, must be empty"}
	errFork     = refusal{http.StatusUnprocessableEntity, "the log has signed two trees of one size"}
	errUnproven = refusal{http.StatusUnprocessableEntity, "the proof does not lead from the tree that this witness holds"}
)

func (s *Server) authenticate(signed []byte) (*followed, trust.Checkpoint, error) {
	c, err := trust.Peek(signed)
	if err != nil {
		return nil, c, refusal{http.StatusBadRequest, err.Error()}
	}
	l, ok := s.logs[originHash(c.Origin)]
	if !ok {
		return nil, c, errUnknown
	}
	if c, err = l.verify(c); err != nil {
		return nil, c, errUnsigned
	}
	return l, c, nil
}

// admits makes the specification's checks, in its order.
func (l *followed) admits(c trust.Checkpoint, r request) error {
	switch {
	case r.old > c.Size:
		return errShrinks
	case r.old != l.held.Size:
		return conflict(l.held.Size)
	case l.forkedBy(c):
		return errFork
	case r.old == 0 || r.old == c.Size:
		if len(r.proof) > 0 {
			return errNeedless
		}
	case tlog.CheckTree(r.proof, c.Size, tlog.Hash(c.Root), l.held.Size, tlog.Hash(l.held.Root)) != nil:
		return errUnproven
	}
	return nil
}

func (l *followed) forkedBy(c trust.Checkpoint) bool {
	return c.Size == l.held.Size && c.Root != l.held.Root
}
