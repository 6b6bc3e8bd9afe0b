package index

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/cockroachdb/pebble/v2/vfs"
	"golang.org/x/time/rate"
)

// files is where Pebble writes. A test makes it run out of room.
var files = vfs.Default

// awaitRoom holds Pebble's writes while the disk is full. Left to itself it would
// spin at a table that it cannot write, and end the process at a manifest.
func (d *disk) awaitRoom() {
	const enough = 1 << 20
	for d.running.Load() {
		if usage, err := files.GetDiskUsage(d.dir); err != nil || usage.AvailBytes >= enough {
			return
		}
		time.Sleep(100 * time.Millisecond)
	}
}

func (d *disk) openPebble() (db *pebble.DB, err error) {
	defer func() {
		if fatal := recover(); fatal != nil {
			err = fmt.Errorf("%v", fatal) // a damaged manifest can make Pebble panic
		}
	}()
	complaints := rate.Sometimes{Interval: 10 * time.Second}
	options := &pebble.Options{
		FormatMajorVersion:    pebble.FormatNewest,
		FS:                    vfs.OnDiskFull(files, d.awaitRoom),
		DisableWAL:            true,
		CacheSize:             16 << 20,
		MemTableSize:          8 << 20,
		L0CompactionThreshold: 8,
		L0StopWritesThreshold: 64,
		LBaseMaxBytes:         16 << 20,
		MaxOpenFiles:          256,
		Logger:                logger{d.log},
		EventListener: &pebble.EventListener{
			// Left to itself, Pebble ends the process at damage.
			DataCorruption: func(info pebble.DataCorruptionInfo) {
				damage := fmt.Errorf("%w in %s", pebble.ErrCorruption, info.Path)
				d.damage.Store(&damage)
			},
			BackgroundError: func(err error) {
				if isDamage(err) {
					d.damage.Store(&err)
				}
				complaints.Do(func() { d.log.Warn("cannot write the index", "folder", d.dir, "error", err) })
			},
		},
	}
	options.Levels[0].FilterPolicy = bloom.FilterPolicy(10) // nearly every seal that is looked up is new
	return pebble.Open(d.dir, options)
}

// isDamage reports whether an error means that a file was changed, cut or deleted.
func isDamage(err error) bool {
	return err != nil && (pebble.IsCorruptionError(err) ||
		errors.Is(err, fs.ErrNotExist) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF))
}

// A logger takes Pebble's messages.
type logger struct{ log *slog.Logger }

func (logger) Infof(string, ...any) {}

func (l logger) Errorf(format string, args ...any) {
	l.log.Warn("index: " + fmt.Sprintf(format, args...))
}

// Fatalf must not return.
func (logger) Fatalf(format string, args ...any) { panic("index: " + fmt.Sprintf(format, args...)) }
