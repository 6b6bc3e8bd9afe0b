package broker

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
)

const checkEvery = 500 * time.Millisecond

// A host keeps an embedded server running. After one failed write, as on a full
// disk, JetStream takes no other until its server is restarted. So the host
// replaces the server, and connections find the new one as they reconnect.
type host struct {
	current atomic.Pointer[embedded]
	config  Config

	end      context.CancelFunc
	watching sync.WaitGroup
}

func newHost(c Config) (*host, error) {
	h := &host{config: c}
	if err := h.checkRoom(); err != nil {
		return nil, err
	}
	first, err := embed(c, newPasswords())
	if err != nil {
		return nil, err
	}
	if address := first.server.Addr(); address != nil {
		h.config.Listen = address.String() // it may have been port 0
	}
	h.current.Store(first)
	ctx, end := context.WithCancel(context.Background())
	h.end = end
	h.watching.Go(func() { h.watch(ctx) })
	return h, nil
}

func (h *host) watch(ctx context.Context) {
	tick := time.NewTicker(checkEvery)
	defer tick.Stop()
	spent := newSpentFiles(h.config.StoreDir)
	for failing := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
		for _, path := range spent.take() {
			uncache(path)
		}
		if h.current.Load().writable() {
			continue
		}
		err := h.revive()
		if err == nil {
			h.config.Log.Info("restarted the embedded NATS, which a failed write had stopped")
		} else if !failing {
			h.config.Log.Error("a failed write has stopped the embedded NATS; it will be restarted as soon as it can be", "error", err)
		}
		failing = err != nil
	}
}

func (e *embedded) writable() bool {
	return e.server.Running() && e.server.JetStreamEnabled() && !strings.Contains(e.server.Healthz(nil).Error, "write error")
}

func (h *host) revive() error {
	if err := h.checkRoom(); err != nil {
		return err
	}
	old := h.current.Load()
	old.stop()
	fresh, err := embed(h.config, old.passwords)
	if err == nil {
		h.current.Store(fresh)
	}
	return err
}

// checkRoom keeps a server from starting on a full disk. It writes as it loads a
// stream, and would go on without one that it could not load.
func (h *host) checkRoom() error {
	const enough = 1 << 20
	probe := filepath.Join(h.config.StoreDir, "probe")
	err := os.MkdirAll(h.config.StoreDir, 0o700)
	if err == nil {
		err = os.WriteFile(probe, make([]byte, enough), 0o600)
		_ = os.Remove(probe) // or else the next probe replaces it
	}
	if err != nil {
		return fmt.Errorf("the embedded NATS cannot write: %w; make room on that disk, or mend it", err)
	}
	return nil
}

// InProcessConn reaches whichever server is running.
func (h *host) InProcessConn() (net.Conn, error) { return h.current.Load().server.InProcessConn() }

func (h *host) connect(account string, options []nats.Option) (*nats.Conn, error) {
	return nats.Connect("", append(options,
		nats.InProcessServer(h),
		nats.UserInfo(account, h.current.Load().passwords[account]),
		// Within one process, silence only ever means that the machine is busy.
		nats.PingInterval(nats.DefaultPingInterval),
		nats.Timeout(nats.DefaultPingInterval),
		nats.FlusherTimeout(nats.DefaultFlusherTimeout),
	)...)
}

func (h *host) stop() {
	h.end()
	h.watching.Wait()
	h.current.Load().stop()
}
