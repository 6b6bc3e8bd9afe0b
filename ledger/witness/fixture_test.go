package witness

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/internal/testenv"
)

// A testLog is a tree of 200 leaves and the key that signs its checkpoints.
type testLog struct {
	vkey   string
	signer note.Signer
	hashes []tlog.Hash
}

func newLog(origin string) testLog {
	skey, vkey, err := note.GenerateKey(rand.Reader, origin)
	return testLog{vkey: testenv.Must(vkey, err), signer: testenv.Must(note.NewSigner(skey))}.forkAt(200)
}

// forkAt returns a log with the same key, whose leaves differ from an index on.
func (l testLog) forkAt(index int64) testLog {
	l.hashes = nil
	for i := range int64(200) {
		l.hashes = append(l.hashes, testenv.Must(tlog.StoredHashes(i, fmt.Append(nil, i, i >= index), l))...)
	}
	return l
}

func (l testLog) ReadHashes(indexes []int64) (hashes []tlog.Hash, _ error) {
	for _, i := range indexes {
		hashes = append(hashes, l.hashes[i])
	}
	return hashes, nil
}

func (l testLog) at(size int64) trust.Checkpoint {
	root := sha256.Sum256(nil)
	if size > 0 {
		root = testenv.Must(tlog.TreeHash(size, l))
	}
	return testenv.Must(trust.Sign(l.signer, size, events.Hash(root)))
}

func (l testLog) step(old, size int64) request {
	r := request{old: old, note: l.at(size).Note}
	if old > 0 && old <= size {
		r.proof = testenv.Must(tlog.ProveTree(size, old, l))
	}
	return r
}

func open(t *testing.T, config Config) *Server {
	t.Helper()
	if config.Dir == "" {
		config.Dir = t.TempDir()
	}
	s, err := Open(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func post(s *Server, body []byte) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	s.Handler().ServeHTTP(w, httptest.NewRequest(http.MethodPost, addPath, bytes.NewReader(body)))
	return w
}

func expect(t *testing.T, s *Server, r request, status int) string {
	t.Helper()
	w := post(s, r.format())
	if w.Code != status {
		t.Fatalf("status %d %q, want %d, for\n%s", w.Code, w.Body, status, r.format())
	}
	return w.Body.String()
}
