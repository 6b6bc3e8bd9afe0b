package witness

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/ledger/internal/durable"
)

// mostEvidence bounds the files of each kind for each log. The kinds are counted
// apart because anyone can send a true checkpoint with a false proof, but only
// the log can sign a second tree.
const mostEvidence = 100

// Evidence is what a witness keeps of a checkpoint that did not fit its own.
type evidence struct {
	Reason  string         `json:"reason"`
	Held    string         `json:"held"`
	Offered string         `json:"offered"`
	Proof   tlog.TreeProof `json:"proof"`
}

// keepEvidence saves a refused checkpoint that may show a fork, once.
// The caller holds l's lock.
func (s *Server) keepEvidence(l *followed, c trust.Checkpoint, r request, why error) {
	kind := "unproven"
	if l.forkedBy(c) {
		kind, why = "fork", errFork
	} else if !errors.Is(why, errUnproven) {
		return
	}
	prefix := kind + "-" + originHash(l.origin)[:16]
	name := fmt.Sprintf("%s-%d-%.32s.json", prefix, c.Size, c.Root)
	path := filepath.Join(s.folder.dir, evidenceDir, name)
	kept, err := s.folder.evidence(prefix)
	if len(kept) >= mostEvidence || slices.Contains(kept, name) {
		return
	}
	var text []byte
	if err == nil {
		text, err = json.Marshal(evidence{why.Error(), string(l.held.Note), string(c.Note), r.proof}, jsontext.Multiline(true))
	}
	if err == nil {
		err = durable.WriteFile(path, append(text, '\n'), 0o644)
	}
	if err != nil {
		s.log.Error("refused a checkpoint, and cannot keep the evidence", "reason", why, "held", l.held.Note, "offered", c.Note, "err", err)
		return
	}
	s.log.Error("refused a checkpoint", "log", l.origin, "reason", why, "evidence", path)
}
