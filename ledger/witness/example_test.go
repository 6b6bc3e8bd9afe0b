package witness_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http/httptest"
	"os"

	"golang.org/x/mod/sumdb/note"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/ledger/witness"
)

// A log shows a witness two trees of one size. Errors are left out for brevity.
func Example() {
	ctx := context.Background()
	skey, vkey, _ := note.GenerateKey(rand.Reader, "dice.example/log")
	signer, _ := note.NewSigner(skey)

	dir, _ := os.MkdirTemp("", "witness")
	defer func() { _ = os.RemoveAll(dir) }()
	server, _ := witness.Open(ctx, witness.Config{Dir: dir, Name: "w1", Logs: []string{vkey}})
	defer server.Close()
	web := httptest.NewServer(server.Handler())
	defer web.Close()

	policy, _ := trust.ParsePolicy([]byte(server.PolicyLine(web.URL) + "\nquorum w1\n"))
	group := witness.NewGroup(policy, nil, nil)
	for _, entry := range []string{"one history", "another"} {
		checkpoint, _ := trust.Sign(signer, 1, events.LeafHash([]byte(entry)))
		_, quorum := group.Cosign(ctx, checkpoint, nil) // a tree of one leaf needs no proof
		fmt.Println(entry, quorum)
	}
	// Output:
	// one history true
	// another false
}
