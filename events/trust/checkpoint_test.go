package trust_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	cosigv1 "github.com/transparency-dev/formats/note"
	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/beacon"
	"github.com/rollbook/rollbook/events/trust"
)

const origin = "dice.example/log"

func keyPair(name string, seed byte) (private, public string) {
	private, public, _ = note.GenerateKey(rand.NewChaCha8([32]byte{seed}), name)
	return private, public
}

var (
	logPrivate, logKey = keyPair(origin, 0)
	logSigner          = must(note.NewSigner(logPrivate))
	theLog             = must(trust.NewLog(logKey))
	checkpoint         = must(trust.Sign(logSigner, 7, events.Hash{7}))
)

func isFault(err error, code events.Code) bool {
	fault, ok := errors.AsType[*events.Fault](err)
	return ok && fault.Code == code
}

func TestQuicknetIsAlwaysTrusted(t *testing.T) {
	own := events.Hash{1}
	if none := (trust.Trust{}); !none.Trusts(beacon.Quicknet().Hash) || none.Trusts(own) {
		t.Error("the zero Trust must trust quicknet alone")
	}
	if more := (trust.Trust{Chains: []events.Hash{own}}); !more.Trusts(beacon.Quicknet().Hash) || !more.Trusts(own) {
		t.Error("a named chain must come on top of quicknet")
	}
}

func TestOpenTakesOneSpelling(t *testing.T) {
	root := checkpoint.Tree().Hash.String()
	for text, sound := range map[string]bool{
		origin + "\n7\n" + root + "\n":                         true,
		origin + "\n07\n" + root + "\n":                        false,
		origin + "\n+7\n" + root + "\n":                        false,
		origin + "\n-7\n" + root + "\n":                        false,
		origin + "\n9223372036854775807\n" + root + "\n":       false,
		origin + "\n7\n" + root + "\nextension\n":              false,
		origin + "\n7\n" + root[:42] + "B=\n":                  false,
		origin + "\n7\n" + strings.TrimRight(root, "=") + "\n": false,
		origin + "\n7\n":                                       false,
		"other.example\n7\n" + root + "\n":                     false,
	} {
		got, err := theLog.Open(must(note.Sign(&note.Note{Text: text}, logSigner)))
		if sound && (err != nil || got.Tree() != checkpoint.Tree()) || !sound && !isFault(err, events.CodeCheckpoint) {
			t.Errorf("%q: %+v, %v", text, got, err)
		}
	}
}

func TestOpenNoticesEveryChangedByte(t *testing.T) {
	for i := range checkpoint.Note {
		changed := bytes.Clone(checkpoint.Note)
		changed[i] ^= 0x10
		if _, err := theLog.Open(changed); !isFault(err, events.CodeCheckpoint) {
			t.Errorf("byte %d: %v", i, err)
		}
	}
	if _, err := theLog.Open(bytes.ReplaceAll(checkpoint.Note, []byte("\n"), []byte("\r\n"))); err == nil || !strings.Contains(err.Error(), "CRLF") {
		t.Errorf("expected CRLF as the cause, got %v", err)
	}
}

func TestALogsKeyIsNoPointOfSmallOrder(t *testing.T) {
	identity := append([]byte{1}, make([]byte, 31)...)
	if _, err := trust.NewLog(must(note.NewEd25519VerifierKey(origin, identity))); err == nil {
		t.Error("took a key under which one signature fits every checkpoint")
	}
}

func TestCosignaturesAgreeWithAnotherImplementation(t *testing.T) {
	ours := cosigners[0]
	theirVerifier := must(cosigv1.NewVerifierForCosignatureV1(ours.Key()))
	if _, err := note.Open(checkpoint.With(ours.Cosign(checkpoint, 99)).Note, note.VerifierList(theirVerifier)); err != nil {
		t.Errorf("ours: %v", err)
	}

	private, public := keyPair("theirs.example", 9)
	policy := must(trust.ParsePolicy([]byte("witness w " + must(cosigv1.VKeyToCosignatureV1(public)) + "\nquorum w\n")))
	theirs := must(note.Sign(&note.Note{Text: checkpoint.Text()}, logSigner, must(cosigv1.NewSignerForCosignatureV1(private))))
	if met, _ := policy.Quorum(must(theLog.Open(theirs))); !met {
		t.Error("theirs does not count")
	}
}

func TestProofs(t *testing.T) {
	var stored []tlog.Hash
	hashes := tlog.HashReaderFunc(func(indexes []int64) (found []tlog.Hash, _ error) {
		for _, i := range indexes {
			found = append(found, stored[i])
		}
		return found, nil
	})
	leaf := func(i int64) events.Hash { return events.LeafHash([]byte{byte(i)}) }
	for size := int64(1); size <= 9; size++ {
		stored = append(stored, must(tlog.StoredHashesForRecordHash(size-1, tlog.Hash(leaf(size-1)), hashes))...)
		c := must(trust.Sign(logSigner, size, events.Hash(must(tlog.TreeHash(size, hashes)))))
		for i := range size {
			text := must(trust.Prove(c, i, hashes)).String()
			longLine := "— other.example " + strings.Repeat("A", 1<<16) + "\n"
			for _, spelling := range []string{text, strings.Replace(text, "index", "extra AAAA\nindex", 1), text + longLine} {
				if p, err := trust.ParseProof(spelling); err != nil || p.Index != i || !p.Holds(leaf(i)) || p.Holds(leaf(i+1)) {
					t.Fatalf("entry %d of %d: %+v, %v", i, size, p, err)
				}
			}
			if _, err := trust.ParseProof(strings.Replace(text, "index ", "index 0", 1)); !isFault(err, events.CodeProof) {
				t.Fatalf("an index with a leading zero: %v", err)
			}
		}
	}
}
