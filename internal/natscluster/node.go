package natscluster

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/go-json-experiment/json"
)

// A Node is one server of a cluster.
type Node struct {
	Name    string
	Address string // for clients
	Log     string // a file

	monitor, route string
	args, env      []string
	process        *exec.Cmd // nil while it is down
}

// Start starts a node that is down, with the store that it had.
func (n *Node) Start() error {
	log, err := os.OpenFile(n.Log, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	process := exec.CommandContext(context.Background(), n.args[0], n.args[1:]...)
	process.Env, process.Stderr = n.env, log
	if err := process.Start(); err != nil {
		return err
	}
	n.process = process
	return nil
}

// Kill ends the node with no warning.
func (n *Node) Kill() {
	if n.process != nil {
		_ = n.process.Process.Kill() // it may have ended by itself
		_ = n.process.Wait()
		n.process = nil
	}
}

func (n *Node) await(ctx context.Context) error {
	_, err := backoff.Retry(ctx, func() ([]byte, error) { return n.get(ctx, "/healthz") },
		backoff.WithBackOff(backoff.NewConstantBackOff(50*time.Millisecond)), backoff.WithMaxElapsedTime(2*time.Minute))
	return err
}

func (n *Node) leads(ctx context.Context, stream string) bool {
	var state struct {
		Accounts []struct {
			Streams []struct {
				Name    string `json:"name"`
				Cluster struct {
					Leader string `json:"leader"`
				} `json:"cluster"`
			} `json:"stream_detail"`
		} `json:"account_details"`
	}
	if body, err := n.get(ctx, "/jsz?streams=true"); err != nil || json.Unmarshal(body, &state) != nil {
		return false
	}
	for _, account := range state.Accounts {
		for _, s := range account.Streams {
			if s.Name == stream {
				return s.Cluster.Leader == n.Name
			}
		}
	}
	return false
}

func (n *Node) get(ctx context.Context, path string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+n.monitor+path, http.NoBody)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %s", response.Status, body)
	}
	return body, err
}

var given sync.Map

// Address returns a free loopback address for a server that must be named before
// it starts, or come back in the same place. Its port is below those that systems
// hand out themselves, so no outgoing connection takes it meanwhile.
func Address() string {
	for {
		address := fmt.Sprintf("127.0.0.1:%d", 20000+rand.IntN(12000))
		if _, taken := given.LoadOrStore(address, true); taken {
			continue
		}
		if listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", address); err == nil {
			listener.Close()
			return address
		}
	}
}
