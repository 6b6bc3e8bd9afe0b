package stack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/ledger"
	"github.com/rollbook/rollbook/ledger/broker"
	"github.com/rollbook/rollbook/ledger/datadir"
	"github.com/rollbook/rollbook/ledger/tiles"
)

// Restored says what [Restore] did.
type Restored struct {
	ledger.Restored
	// SetAside is where the embedded NATS's files now are, if it could not load them.
	SetAside string
}

// Restore runs [ledger.Restore] on a data folder. Of the options it uses Data,
// NATS, Replicas, Log and Policy, which defaults to the one that the folder has
// published, or else to the source's.
func Restore(ctx context.Context, o Options, source *tiles.Reader, progress func(done, total int64)) (Restored, error) {
	dir, unlock, err := o.takeFolder()
	if err != nil {
		return Restored{}, err
	}
	defer unlock()
	if o.Policy == nil {
		if o.Policy, err = publishedPolicy(ctx, dir, source); err != nil {
			return Restored{}, err
		}
	}
	restore := func() (ledger.Restored, error) {
		b, err := broker.Start(broker.Config{StoreDir: dir.Path("nats"), Stream: o.NATS, StreamOnly: true, Log: o.Log})
		if err != nil {
			return ledger.Restored{}, err
		}
		defer b.Close()
		return ledger.Restore(ctx, ledger.Config{
			Dir: dir, NATS: b.Stream, Replicas: cmp.Or(o.Replicas, b.Replicas()), Policy: o.Policy, Log: o.Log,
		}, source, progress)
	}
	done, err := restore()
	switch outside := o.NATS.URL != ""; {
	case outside && err == nil:
		err = dir.MarkOutside()
	case !outside && errors.Is(err, ledger.ErrUnloadable):
		return inEmptyStore(dir.Path("nats"), restore)
	}
	return Restored{Restored: done}, err
}

// inEmptyStore sets a store aside, and puts it back unless restore succeeds.
func inEmptyStore(store string, restore func() (ledger.Restored, error)) (Restored, error) {
	aside := store + ".damaged-" + time.Now().UTC().Format("20060102-150405")
	if err := os.Rename(store, aside); err != nil {
		return Restored{}, err
	}
	done, err := restore()
	if err != nil {
		return Restored{}, errors.Join(err, os.RemoveAll(store), os.Rename(aside, store))
	}
	return Restored{done, aside}, nil
}

// publishedPolicy prefers one that names witnesses: a backup may be from before the log had any.
func publishedPolicy(ctx context.Context, dir *datadir.Dir, source *tiles.Reader) (*trust.Policy, error) {
	parse := func(text []byte, err error) (*trust.Policy, error) {
		var policy *trust.Policy
		if err == nil {
			policy, err = trust.ParsePolicy(text)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("the published policy cannot be used: %w; give the log's policy with --policy", err)
		}
		return policy, nil
	}
	own, err := parse(dir.ReadFile("log/" + tiles.PolicyFile))
	if err != nil || len(own.Witnesses()) > 0 {
		return own, err
	}
	return parse(source.Policy(ctx))
}
