package peers

import (
	"crypto/ed25519"
	"fmt"
	"net"
	"path/filepath"
	"testing"

	"filippo.io/torchwood"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"github.com/rollbook/rollbook/api/stack"
	"github.com/rollbook/rollbook/api/stack/stacktest"
	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/internal/testenv"
)

// serveKey holds a new key in an SSH agent, which is where litewitness wants it.
func serveKey(t *testing.T) (socket string, key ed25519.PrivateKey) {
	_, key, _ = ed25519.GenerateKey(nil)
	keyring, socket := agent.NewKeyring(), socketPath(t)
	testenv.Must(0, keyring.Add(agent.AddedKey{PrivateKey: key}))
	listener := testenv.Must(net.Listen("unix", socket))
	t.Cleanup(func() { listener.Close() })
	go func() {
		if conn, err := listener.Accept(); err == nil {
			defer conn.Close()
			_ = agent.ServeAgent(keyring, conn) // it ends with litewitness
		}
	}()
	return socket, key
}

// startLitewitness returns a policy that needs torchwood's witness.
func startLitewitness(t *testing.T, log events.Genesis) *trust.Policy {
	const name = "lite.example/witness"
	db, address := filepath.Join(t.TempDir(), "db"), freeAddress()
	witnessctl := build(t, "filippo.io/torchwood/cmd/witnessctl")
	witnessctl.run(t, "add-log", "-db", db, "-origin", log.Origin)
	witnessctl.run(t, "add-key", "-db", db, "-origin", log.Origin, "-key", log.Key)

	socket, key := serveKey(t)
	build(t, "filippo.io/torchwood/cmd/litewitness").start(t, "-name", name, "-db", db, "-listen", address,
		"-ssh-agent", socket, "-key", ssh.FingerprintSHA256(testenv.Must(ssh.NewPublicKey(key.Public()))))
	testenv.Eventually(t, "litewitness listens", func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
	vkey := testenv.Must(torchwood.NewCosignatureSigner(name, key)).Verifier()
	return testenv.Must(trust.ParsePolicy(fmt.Appendf(nil, "log %s\nwitness lite %v http://%s\nquorum lite\n", log.Key, vkey, address)))
}

func TestLitewitnessCosignsOurLedger(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{Configure: func(s *stacktest.Stack, o *stack.Options) {
		o.Policy, o.Lead = startLitewitness(t, s.Dir.Genesis), ampleLead
	}})
	site := newSite(t, s.URL, s.Token("site"))
	played := site.playSealed(t, "before", 5, 5)
	s.Restart() // the ledger must find out again what the witness holds
	played = append(played, site.playSealed(t, "after", 5, 5)...)
	if counts := site.judge(t, played, s.Trust.Policy); counts[proven] != len(played) {
		t.Errorf("outcomes: %v", counts)
	}

	// The demo's log is read from plain files, and this one through the ledger's own port.
	for name, read := range readers {
		if err := read(t.Context(), s.URL+"/log/", s.Dir.Genesis); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}
