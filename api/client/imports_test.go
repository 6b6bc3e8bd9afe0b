package client_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/rollbook/rollbook/internal/testenv"
)

// A game server or a verifier must not have to build the ledger's machinery.
func TestImportsStayLight(t *testing.T) {
	list := exec.Command(testenv.Need(t, "go"), "list", "-deps", "./api/client", "./events/...")
	list.Dir = testenv.Root(t)
	packages := strings.Fields(string(testenv.Must(list.Output())))
	if !slices.Contains(packages, "github.com/nats-io/nats.go") {
		t.Fatalf("the list lacks what the client does import: %v", packages)
	}
	for _, p := range packages {
		for _, heavy := range []string{"nats-server", "jackc/pgx", "google.golang.org/grpc", "cockroachdb/pebble", "rollbook/ledger"} {
			if strings.Contains(p, heavy) {
				t.Errorf("api/client or events/... imports %s", p)
			}
		}
	}
}
