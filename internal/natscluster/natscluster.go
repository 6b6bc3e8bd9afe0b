// Package natscluster runs three real NATS servers on loopback from
// deploy/nats.conf, for tests and benchmarks.
package natscluster

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

// Size is the number of nodes.
const Size = 3

// Package is the NATS server's main package, for go build.
const Package = "github.com/nats-io/nats-server/v2"

// A Config says where a cluster runs. Root and Dir are required.
type Config struct {
	Root    string // the checkout
	Dir     string // takes the nodes' stores and logs
	Program string // nats-server; if it is empty, the version in go.mod is built in Dir

	// Via, if it is set, returns the address by which one node reaches another's.
	// The nodes then use no other way.
	Via func(from, to int, address string) string
}

// A Cluster is not safe for concurrent use.
type Cluster struct {
	Nodes [Size]*Node

	ledgerPassword, frontPassword string
	nowhere                       net.Listener // never answers
}

// Start returns once JetStream has a leader. Only the start is bound to ctx.
func Start(ctx context.Context, config Config) (_ *Cluster, err error) {
	if config.Program == "" {
		if config.Program, err = build(ctx, config); err != nil {
			return nil, err
		}
	}
	c := &Cluster{ledgerPassword: rand.Text(), frontPassword: rand.Text()}
	if c.nowhere, err = new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0"); err != nil {
		return nil, err
	}
	for i := range c.Nodes {
		name := "nats" + strconv.Itoa(i+1)
		c.Nodes[i] = &Node{
			Name: name, Address: Address(), Log: filepath.Join(config.Dir, name+".log"),
			monitor: Address(), route: Address(),
		}
	}
	routePassword := rand.Text()
	for i, n := range c.Nodes {
		c.configure(config, i, routePassword)
		err = errors.Join(err, n.Start())
	}
	if err == nil {
		err = c.Await(ctx)
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func build(ctx context.Context, config Config) (string, error) {
	program := filepath.Join(config.Dir, "nats-server.exe") // Windows needs the suffix, and others do not mind it
	build := exec.CommandContext(ctx, "go", "build", "-o", program, Package)
	build.Dir = config.Root
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building nats-server: %w: %s", err, out)
	}
	return program, nil
}

func (c *Cluster) configure(config Config, i int, routePassword string) {
	var routes []string
	for k, other := range c.Nodes {
		address := other.route
		if k == i {
			continue
		} else if config.Via != nil {
			address = config.Via(i, k, address)
		}
		routes = append(routes, strconv.Quote("nats://route:"+routePassword+"@"+address))
	}
	n := c.Nodes[i]
	n.args = []string{config.Program, "--config", filepath.Join(config.Root, "deploy", "nats.conf")}
	if config.Via != nil {
		// Nodes pass on each other's addresses, and would dial those too.
		n.args = append(n.args, "--cluster_advertise", c.nowhere.Addr().String())
	}
	n.env = append(os.Environ(), "NATS_ROUTES=["+strings.Join(routes, ",")+"]")
	for name, value := range map[string]string{
		"NAME": n.Name, "LISTEN": n.Address, "MONITOR": n.monitor, "CLUSTER_LISTEN": n.route,
		"STORE":          filepath.Join(config.Dir, n.Name),
		"ROUTE_PASSWORD": routePassword, "LEDGER_PASSWORD": c.ledgerPassword,
		"FRONT_PASSWORD": c.frontPassword, "MYSITE_PASSWORD": rand.Text(),
	} {
		n.env = append(n.env, "NATS_"+name+"="+strconv.Quote(value))
	}
}

// Env returns the variables that make `rollbook serve` or `rollbook restore` use the cluster.
func (c *Cluster) Env() []string {
	var urls []string
	for _, n := range c.Nodes {
		urls = append(urls, "nats://"+n.Address)
	}
	return []string{
		"ROLLBOOK_NATS=" + strings.Join(urls, ","),
		"ROLLBOOK_NATS_USER=ledger", "ROLLBOOK_NATS_PASSWORD=" + c.ledgerPassword,
		"ROLLBOOK_NATS_GAMES_USER=front", "ROLLBOOK_NATS_GAMES_PASSWORD=" + c.frontPassword,
	}
}

// Await returns once every node is up to date with the others.
func (c *Cluster) Await(ctx context.Context) error {
	for _, n := range c.Nodes {
		if err := n.await(ctx); err != nil {
			return fmt.Errorf("%s is not healthy: %w; its log is %s", n.Name, err, n.Log)
		}
	}
	return nil
}

// Leader returns the node that leads a stream, or nil if none says that it does.
func (c *Cluster) Leader(ctx context.Context, stream string) *Node {
	for _, n := range c.Nodes {
		if n.leads(ctx, stream) {
			return n
		}
	}
	return nil
}

// Close kills the nodes.
func (c *Cluster) Close() {
	for _, n := range c.Nodes {
		n.Kill()
	}
	c.nowhere.Close()
}
