package mirror_test

import (
	"math/rand/v2"
	"testing"

	"golang.org/x/mod/sumdb/note"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/mirror"
)

// The key of evidence that holds is printed, and anyone can make up a key.
func TestEvidenceNeedsAKeyThatALogCouldHave(t *testing.T) {
	for name, holds := range map[string]bool{"dice.example/log": true, "dice.example\u009b2J": false} {
		private, public, err := note.GenerateKey(rand.NewChaCha8([32]byte{}), name)
		testenv.Check(t, err)
		signer := must(note.NewSigner(private))
		e := mirror.Evidence{Key: public, Held: must(trust.Sign(signer, 1, events.Hash{1})), Seen: must(trust.Sign(signer, 1, events.Hash{2}))}
		if err := e.Check(); (err == nil) != holds {
			t.Errorf("%+q: %v", name, err)
		}
	}
}
