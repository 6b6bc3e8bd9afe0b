//go:build faults && linux

package ordeal

import (
	"io"
	"net"
	"slices"
	"sync"
	"testing"

	"github.com/rollbook/rollbook/internal/testenv"
)

// A network joins named machines by TCP proxies on loopback. Across a partition
// nothing is refused or closed: bytes just wait, as they do on a real one.
type network struct {
	t *testing.T

	mu      sync.Mutex
	changed *sync.Cond
	island  []string
}

func newNetwork(t *testing.T) *network {
	n := &network{t: t}
	n.changed = sync.NewCond(&n.mu)
	t.Cleanup(func() { n.isolate() })
	return n
}

// isolate parts some machines from all others. With none, the network is whole.
func (n *network) isolate(island ...string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.island = island
	n.changed.Broadcast()
}

func (n *network) awaitWay(from, to string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for slices.Contains(n.island, from) != slices.Contains(n.island, to) {
		n.changed.Wait()
	}
}

// link returns the address by which one machine reaches an address of another.
func (n *network) link(from, to, address string) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testenv.Check(n.t, err)
	n.t.Cleanup(func() { listener.Close() })
	carry := func(dst, src net.Conn) {
		defer dst.Close()
		_, _ = io.Copy(dst, gated{src, func() { n.awaitWay(from, to) }})
	}
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			far, err := net.Dial("tcp", address)
			if err != nil {
				near.Close()
				continue
			}
			go carry(far, near)
			go carry(near, far)
		}
	}()
	return listener.Addr().String()
}

// gated holds back what it has read, the end included, until wait returns.
type gated struct {
	source io.Reader
	wait   func()
}

func (g gated) Read(p []byte) (int, error) {
	defer g.wait()
	return g.source.Read(p)
}
