package peers

import (
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/beacon"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/relay"
)

// A node is one drand daemon. Each of its addresses is given, and on loopback.
type node struct {
	dir                      string
	control, private, public string
	daemon                   *exec.Cmd
}

func (n *node) start(t *testing.T, drand program) {
	n.control = "unix://" + socketPath(t) // a killed daemon leaves its socket behind
	n.daemon = drand.start(t, "start", "--folder", n.dir, "--control", n.control,
		"--private-listen", n.private, "--public-listen", n.public, "--metrics", "127.0.0.1:0")
	testenv.Eventually(t, "the daemon has loaded its key", func() bool {
		return drand.command(t.Context(), "show", "public", "--control", n.control).Run() == nil
	})
}

func (n *node) kill(t *testing.T) {
	if err := n.daemon.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_ = n.daemon.Wait()
}

// startGroup has three daemons make a key of which any two can sign.
func startGroup(t *testing.T) (nodes []*node, chain events.Hash) {
	// Without this tag, the nodes speak only TLS to each other.
	drand := build(t, "github.com/drand/drand/v2/cmd/drand", "-tags=conn_insecure")
	proposal := filepath.Join(t.TempDir(), "proposal.toml")
	var joiners []string
	for range 3 {
		n := &node{dir: t.TempDir(), private: freeAddress(), public: freeAddress()}
		drand.run(t, "generate-keypair", "--folder", n.dir, "--control", "unix://"+socketPath(t), "--scheme", beacon.Scheme, n.private)
		n.start(t, drand)
		nodes, joiners = append(nodes, n), append(joiners, "--joiner", n.private)
	}
	leader := nodes[0].control
	drand.run(t, append([]string{"dkg", "generate-proposal", "--control", leader, "--out", proposal}, joiners...)...)
	drand.run(t, "dkg", "init", "--control", leader, "--proposal", proposal, "--scheme", beacon.Scheme,
		"--threshold", "2", "--period", "1s", "--catchup-period", "0s", "--genesis-delay", "0s")
	for _, n := range nodes[1:] {
		testenv.Eventually(t, "a node joins", func() bool {
			return drand.command(t.Context(), "dkg", "join", "--control", n.control).Run() == nil
		})
	}
	drand.run(t, "dkg", "execute", "--control", leader)
	for _, n := range nodes {
		testenv.Eventually(t, "a node has its share of the key", func() bool {
			out, err := drand.command(t.Context(), "show", "chain-info", "--hash", "--control", n.control).Output()
			return err == nil && chain.UnmarshalText([]byte(strings.TrimSpace(string(out)))) == nil
		})
	}
	// A node that gets its share after the genesis time signs only once it is
	// restarted. Making sure of that leaves no deadline for a slow machine to miss.
	for _, n := range nodes {
		n.kill(t)
		n.start(t, drand)
	}
	return nodes, chain
}

func TestRelayClientReadsTheDrandDaemon(t *testing.T) {
	t.Parallel()
	nodes, hash := startGroup(t)
	var urls []string
	for _, n := range nodes {
		urls = append(urls, "http://"+n.public)
	}
	var chain events.Chain
	testenv.Eventually(t, "the daemon serves its chain", func() bool {
		var err error
		chain, err = relay.FetchChain(t.Context(), urls[0], hash)
		return err == nil
	})
	client := testenv.Must(relay.New(chain, urls))
	await := func(round int64) (b beacon.Beacon) {
		t.Helper()
		testenv.Eventually(t, "a round comes", func() bool {
			var err error
			b, err = client.Beacon(t.Context(), round)
			return err == nil
		})
		if now := time.Now().UnixMilli(); round != 0 && b.Round != round || chain.Time(b.Round) > now {
			t.Fatalf("asked for round %d, and got %d, due at %d, at %d", round, b.Round, chain.Time(b.Round), now)
		}
		return b
	}
	beacons := []beacon.Beacon{await(1), await(2), await(3), await(0)}
	newest := beacons[3].Round
	if _, err := client.Beacon(t.Context(), newest+1000); newest < 3 || !errors.Is(err, relay.ErrNotYet) {
		t.Errorf("the newest round is %d, and a future one gives %v", newest, err)
	}

	nodes[0].kill(t)
	client = testenv.Must(relay.New(chain, urls)) // it asks the dead node first
	beacons = append(beacons, await(chain.RoundAt(time.Now().UnixMilli())+2))
	for i, ok := range testenv.Must(beacon.NewVerifier(&chain)).VerifyAll(beacons) {
		if !ok {
			t.Errorf("round %d fails in a batch", beacons[i].Round)
		}
	}
}
