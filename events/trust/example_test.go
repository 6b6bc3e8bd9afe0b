package trust_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"fmt"
	"log"

	"golang.org/x/mod/sumdb/note"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
)

func must[T any](v T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return v
}

func Example() {
	private, public, _ := note.GenerateKey(rand.Reader, "dice.example/log")
	witness := must(trust.NewCosigner("witness.example", ed25519.NewKeyFromSeed(make([]byte, 32))))
	policy := must(trust.ParsePolicy(fmt.Appendf(nil, "log %s\nwitness w %s\nquorum w\n", public, witness.Key())))

	signed := must(trust.Sign(must(note.NewSigner(private)), 1, events.LeafHash([]byte("entry"))))
	signed = signed.With(witness.Cosign(signed, 1_800_000_000))

	checkpoint := must(must(trust.NewLog(public)).Open(signed.Note))
	met, by := policy.Quorum(checkpoint)
	fmt.Println(checkpoint.Size, policy.Pins(public), met, by)
	// Output: 1 true true 1800000000
}
