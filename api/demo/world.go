package demo

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/rollbook/rollbook/api/stack"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/ledger/datadir"
	"github.com/rollbook/rollbook/ledger/devbeacon"
	"github.com/rollbook/rollbook/ledger/witness"
)

const (
	origin = "rollbook.invalid/demo"
	// lead leaves the witness two seconds, since it shares a machine with everything else.
	lead = 3 * time.Second
)

// A world is the demo's ledger, with the beacon and the witness that would be others' to run.
type world struct {
	data    string
	beacon  *devbeacon.Beacon
	ledger  *stack.Stack
	closers []func() error
}

// path returns a place among the demo's own files, which lie beside the ledger's.
func (w *world) path(elem ...string) string {
	return filepath.Join(append([]string{w.data, "demo"}, elem...)...)
}

func openWorld(ctx context.Context, config *Config) (_ *world, err error) {
	w := new(world)
	defer func() {
		if err != nil {
			err = errors.Join(err, w.close())
		}
	}()
	if w.data, err = filepath.Abs(config.Data); err != nil {
		return nil, err
	}
	dir, err := w.openFolder()
	if err != nil {
		return nil, err
	}
	policy, err := w.startWitness(ctx, dir, config)
	if err != nil {
		return nil, err
	}
	w.ledger, err = stack.Start(ctx, stack.Options{
		Data: w.data, Listen: config.Listen, Postgres: config.Postgres,
		Beacons: w.beacon, Policy: policy, Lead: lead, Log: config.Log,
	})
	if err != nil {
		return nil, err
	}
	w.closers = append(w.closers, w.ledger.Close)
	return w, nil
}

// openFolder makes the demo's log, or opens that of an earlier run. It leaves any other log untouched.
func (w *world) openFolder() (*datadir.Dir, error) {
	dir, err := datadir.Open(w.data)
	switch {
	case errors.Is(err, datadir.ErrNoLog):
		if err = datadir.CheckNew(w.data, origin); err == nil {
			err = os.MkdirAll(w.data, 0o755)
		}
		if err != nil {
			return nil, fmt.Errorf("give --data a new folder that you can write to: %w", err)
		}
	case err != nil:
		return nil, err
	case dir.Genesis.Origin != origin:
		return nil, fmt.Errorf("%s holds the log %s, which the demo must not play in; give --data another folder", w.data, dir.Genesis.Origin)
	}
	if w.beacon, err = devbeacon.Open(w.path("beacon"), 0, nil); err != nil {
		return nil, err
	}
	if dir == nil {
		return datadir.Init(w.data, origin, w.beacon.Chain(), nil)
	}
	if dir.Genesis.Beacon != w.beacon.Chain() {
		return nil, fmt.Errorf("%s has lost the beacon of its log; delete that folder, or give --data another", w.data)
	}
	unlock, err := dir.Lock() // so that a second demo is told of the first, and not of its witness
	if err == nil {
		unlock()
	}
	return dir, err
}

// startWitness returns the policy that asks for its cosignature.
func (w *world) startWitness(ctx context.Context, dir *datadir.Dir, config *Config) (*trust.Policy, error) {
	cosigner, err := witness.Open(ctx, witness.Config{
		Dir: w.path("witness"), Name: "rollbook.invalid/demo-witness", Logs: []string{dir.Genesis.Key}, Log: config.Log,
	})
	if err != nil {
		return nil, err
	}
	w.closers = append(w.closers, cosigner.Close)
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	server := &http.Server{Handler: cosigner.Handler(), ReadTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }() // a witness that is away costs a grade, which the demo prints
	w.closers = append(w.closers, server.Close)
	line := cosigner.PolicyLine("http://" + listener.Addr().String())
	return trust.ParsePolicy(fmt.Appendf(nil, "%s\nquorum %s\n", line, cosigner.Name()))
}

func (w *world) close() (err error) {
	for _, closer := range slices.Backward(w.closers) {
		err = errors.Join(err, closer())
	}
	return err
}

// save keeps a record for the reader to verify.
func (w *world) save(name string, record []byte) error {
	return os.WriteFile(w.recordPath(name), record, 0o644)
}

func (w *world) recordPath(name string) string { return w.path(name + ".json") }
