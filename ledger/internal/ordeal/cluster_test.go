//go:build faults && linux

package ordeal

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/internal/natscluster"
	"github.com/rollbook/rollbook/internal/testenv"
)

// longestTakeover is what the ledger promises when its writer dies.
const longestTakeover = 10 * time.Second

// A cluster is two ledgers with a witness, on three NATS nodes.
type cluster struct {
	*world
	nats    *natscluster.Cluster
	network *network
}

func newCluster(t *testing.T) *cluster {
	w, first := newWorld(t, t.TempDir())
	w.addWitness()
	w.addLedger(w.copyKeys(first))
	c := &cluster{world: w, network: newNetwork(t)}
	node := func(i int) string { return fmt.Sprint("nats", i+1) }
	var err error
	c.nats, err = natscluster.Start(t.Context(), natscluster.Config{
		Root: testenv.Root(t), Dir: t.TempDir(), Program: program("nats-server"),
		Via: func(from, to int, address string) string { return c.network.link(node(from), node(to), address) },
	})
	w.must(err)
	t.Cleanup(c.nats.Close)
	for _, l := range w.ledgers {
		var urls []string
		for _, n := range c.nats.Nodes {
			urls = append(urls, "nats://"+c.network.link(l.data, n.Name, n.Address))
		}
		l.env = append(c.nats.Env(), "ROLLBOOK_NATS="+strings.Join(urls, ","))
		l.start()
	}
	return c
}

// copyKeys returns a new data folder with all that a further machine needs.
func (w *world) copyKeys(from *ledger) string {
	folder := w.TempDir()
	for _, name := range []string{"keys.json", "settings.json"} {
		text, err := os.ReadFile(from.path(name))
		w.must(err)
		w.must(os.WriteFile(filepath.Join(folder, name), text, 0o600))
	}
	return folder
}

// settled waits until all is well.
func (c *cluster) settled() (writer, follower *ledger, leader *natscluster.Node) {
	c.Helper()
	c.must(c.nats.Await(c.Context()))
	c.awaitPlay()
	testenv.Eventually(c, "a writer, a follower and a leader", func() bool {
		if writer, follower = c.ledgers[0], c.ledgers[1]; !writer.plays("writer") {
			writer, follower = follower, writer
		}
		leader = c.nats.Leader(c.Context(), "ROLLBOOK")
		return writer.plays("writer") && follower.plays("follower") && leader != nil
	})
	return writer, follower, leader
}

func (l *ledger) plays(role string) bool { return strings.Contains(l.get("/readyz"), `"role":"`+role) }

// outage returns how long it takes from a failure until l has a new command logged.
func (l *ledger) outage(fail func()) time.Duration {
	start := time.Now()
	fail()
	l.log(sealOf(events.SchemeLive, ""))
	return time.Since(start).Round(100 * time.Millisecond)
}

func (c *cluster) killWriter() time.Duration {
	writer, follower, _ := c.settled()
	defer writer.start()
	return follower.outage(writer.crash)
}

func (c *cluster) stopWriter() time.Duration {
	writer, follower, _ := c.settled()
	defer writer.start()
	return follower.outage(writer.stop)
}

func (c *cluster) freezeWriter() time.Duration {
	writer, follower, _ := c.settled()
	defer writer.signal(syscall.SIGCONT)
	return follower.outage(func() {
		writer.signal(syscall.SIGSTOP)
		testenv.Eventually(c, "a takeover", func() bool { return follower.plays("writer") })
	})
}

func (c *cluster) killLeader() time.Duration {
	_, follower, leader := c.settled()
	defer func() { c.must(leader.Start()) }()
	return follower.outage(leader.Kill)
}

// partition leaves the writer and the stream's leader with each other alone.
func (c *cluster) partition() time.Duration {
	writer, follower, leader := c.settled()
	defer c.network.isolate()
	outage := follower.outage(func() { c.network.isolate(writer.data, leader.Name) })
	if last, _ := writer.send(c.token, sealOf(events.SchemeLive, "")); last != nil {
		c.Errorf("the side with one node of three has logged %s", last.Raw)
	}
	return outage
}

func (c *cluster) killAllNodes() time.Duration {
	_, follower, _ := c.settled()
	return follower.outage(func() {
		for _, n := range c.nats.Nodes {
			n.Kill()
		}
		for _, n := range c.nats.Nodes {
			c.must(n.Start())
		}
	})
}

func TestAClusterNeitherForksNorLoses(t *testing.T) {
	t.Parallel()
	type failure struct {
		name     string
		cause    func(*cluster) time.Duration
		takeover bool
	}
	for name, failures := range map[string][]failure{
		"ledgers": {
			{"the writer killed", (*cluster).killWriter, true},
			{"the writer frozen and resumed", (*cluster).freezeWriter, true},
			{"the writer stopped", (*cluster).stopWriter, true},
		},
		"nodes": {
			{"the NATS leader killed", (*cluster).killLeader, false},
			{"all NATS nodes killed", (*cluster).killAllNodes, false},
		},
		"network": {{"a partition", (*cluster).partition, false}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t)
			stop := c.play(steady)
			for _, f := range failures {
				var outages []time.Duration
				for range testenv.Size(1, 10) {
					outage := f.cause(c)
					if outages = append(outages, outage); f.takeover && outage > longestTakeover {
						t.Errorf("%s: the takeover took %v", f.name, outage)
					}
				}
				t.Logf("%s: play went on after %v", f.name, outages)
			}
			c.settled()
			stop()
			c.check()
		})
	}
}

func TestALostClusterIsRestoredOntoANewOne(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	stop := c.play(steady)
	writer, follower, _ := c.settled()
	stop()
	c.check()
	spare := &ledger{w: c.world, data: c.copyKeys(writer), env: writer.env}
	spare.restore(writer.path("log")).expect(2, "stop every `rollbook serve`")
	follower.stop()
	writer.stop()
	for _, l := range c.ledgers { // the cluster may be going on without it
		alone := &ledger{w: c.world, data: l.data}
		alone.refuses("last ran on an outside NATS", "--nats")
		alone.restore(l.path("log")).expect(2, "last ran on an outside NATS")
	}
	c.nats.Close()

	fresh, err := natscluster.Start(t.Context(), natscluster.Config{Root: testenv.Root(t), Dir: t.TempDir(), Program: program("nats-server")})
	c.must(err)
	t.Cleanup(fresh.Close)
	writer.env, follower.env = fresh.Env(), fresh.Env()
	follower.refuses("damaged", "stop every", "rollbook restore.* --nats")
	writer.restore(writer.path("log")).expect(0, "rebuilt")
	follower.start()
	writer.start()
	writer.open(events.SchemeLive, "")
	c.check()

	follower.stop()
	writer.stop()
	c.must(os.Remove(writer.path("outside-nats")))
	writer.env = nil
	writer.restore(writer.path("log")).expect(0, "rebuilt")
	writer.start()
	writer.open(events.SchemeLive, "")
	c.check()
}
