package datadir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/rollbook/rollbook/ledger/internal/durable"
)

const outsideFile = "outside-nats"

// MarkOutside notes for good that the log's stream is on an outside NATS.
func (d *Dir) MarkOutside() error {
	if _, err := os.Stat(d.Path(outsideFile)); err == nil {
		return nil // a ledger must be able to start on a full disk
	}
	return durable.WriteFile(d.Path(outsideFile), []byte("While this file is here, serve and restore need --nats.\n"), 0o644)
}

// CheckEmbedded refuses the embedded NATS to a folder that has been part of a
// cluster. From there it would see nothing of the ledgers that go on without it.
func (d *Dir) CheckEmbedded() error {
	_, err := os.Stat(d.Path(outsideFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return fmt.Errorf("%v last ran on an outside NATS, where the log may be going on: give its --nats flags; "+
		"to leave that cluster, stop all its ledgers for good, delete %s and run `rollbook restore`", d, d.Path(outsideFile))
}
