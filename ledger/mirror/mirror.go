// Package mirror keeps a checked copy of somebody else's log in a folder that any
// static web server can serve.
//
// A mirror audits each new stretch before it publishes the checkpoint that covers
// it, and never goes back on a tree that it has published. If the log's key signs
// one that conflicts with it, the mirror saves the [Evidence].
package mirror

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/ledger/archive"
	"github.com/rollbook/rollbook/ledger/audit"
	"github.com/rollbook/rollbook/ledger/internal/durable"
	"github.com/rollbook/rollbook/ledger/tiles"
)

// workDir holds what a mirror keeps beside the log. None of it is secret, and
// all of it can be made again from the log.
const workDir = ".mirror"

// saveEvery is how often a running mirror saves its audit. After a crash it
// audits what came since from its own folder.
const saveEvery = 10 * time.Minute

// A Config says what to mirror and where.
type Config struct {
	Source *tiles.Reader
	Dir    string
	Trust  trust.Trust
	Log    *slog.Logger

	// PolicyFile is where Trust's policy came from, if from a file. Should that be
	// the folder's own policy, the source's never replaces it.
	PolicyFile string

	// These may be nil.
	Progress func(done, total int64) // in entries
	Finding  func(audit.Finding)     // a game has failed
}

// A Mirror is one folder's keeper. Only its archive is safe for concurrent use.
type Mirror struct {
	config  Config
	lock    *flock.Flock
	archive *archive.Archive
	folder  *tiles.Reader

	audit    *audit.Audit // nil until it has reached the folder's checkpoint
	key      *trust.Log   // nil until the genesis is known
	target   target
	intake   intake
	saved    int64 // the size of the audit that is on disk
	savedAt  time.Time
	policyAt time.Time // when the source's policy was last fetched
}

// Open makes or opens a mirror's folder, and keeps other mirrors out of it. It
// needs the source only to repair the folder.
func Open(ctx context.Context, config Config) (*Mirror, error) {
	config.Log = cmp.Or(config.Log, slog.Default())
	m := &Mirror{config: config}
	if err := m.checkFolder(); err != nil {
		return nil, err
	}
	if err := durable.MkdirAll(m.path(workDir), 0o755); err != nil {
		return nil, fmt.Errorf("%w; name a folder that you may write to", err)
	}
	m.lock = flock.New(m.path(workDir, "lock"))
	if locked, err := m.lock.TryLock(); err != nil || !locked {
		return nil, cmp.Or(err, fmt.Errorf("another mirror is running in %s; stop it, or name another folder", config.Dir))
	}
	if err := m.openCopy(ctx); err != nil {
		return nil, errors.Join(err, m.lock.Unlock())
	}
	return m, nil
}

func (m *Mirror) openCopy(ctx context.Context) error {
	var held trust.Checkpoint
	note, err := os.ReadFile(m.path(tiles.CheckpointFile))
	if err == nil {
		if held, err = trust.Peek(note); err != nil {
			return m.damagedCheckpoint(err)
		}
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if m.folder, err = tiles.Open(m.config.Dir); err != nil {
		return err
	}
	config := archive.Config{LogDir: m.config.Dir, IndexDir: m.path(workDir, "index"), Log: m.config.Log, Refill: m.refill}
	if m.archive, err = archive.Open(ctx, config, held); err != nil || held.Size == 0 {
		return err
	}
	if err = m.learnKey(); err == nil {
		_, err = m.key.Open(note)
	}
	if err != nil {
		return errors.Join(m.damagedCheckpoint(err), m.archive.Close())
	}
	return nil
}

// damagedCheckpoint does not wrap its cause, which is no fault of the log.
func (m *Mirror) damagedCheckpoint(cause error) error {
	return fmt.Errorf("%s is damaged: %s; delete that file, and the tiles will be checked against the source's checkpoint",
		m.path(tiles.CheckpointFile), cause.Error())
}

func (m *Mirror) learnKey() (err error) {
	switch first := m.archive.Genesis(); {
	case m.key != nil || first == nil:
	case first.Genesis == nil:
		err = errors.New("entry 0 is no genesis")
	default:
		m.key, err = trust.NewLog(first.Genesis.Key)
	}
	return err
}

func (m *Mirror) path(elem ...string) string {
	return filepath.Join(m.config.Dir, filepath.Join(elem...))
}

// Archive returns the copy, for serving it.
func (m *Mirror) Archive() *archive.Archive { return m.archive }

// Close saves what spares the next run work, and releases the folder.
func (m *Mirror) Close() error {
	m.saveAudit()
	return errors.Join(m.archive.Close(), m.lock.Unlock())
}

// saveAudit saves only an audit that stands at the folder's checkpoint, since the
// next run resumes it from the folder alone.
func (m *Mirror) saveAudit() {
	size := m.archive.Checkpoint().Size
	if m.audit == nil || size == m.saved || m.audit.Checkpoint().Size != size {
		return
	}
	if err := m.audit.Save(m.path(workDir, "audit")); err != nil {
		m.config.Log.Warn("cannot save the audit, so the next run will repeat some of it", "error", err)
	}
	m.saved, m.savedAt = size, time.Now()
}

// resumeAudit brings a new audit to the folder's checkpoint.
func (m *Mirror) resumeAudit(ctx context.Context) error {
	held := m.archive.Checkpoint()
	reader := m.config.Source.Preferring(tiles.Nearby{Checkpoint: held.Note, Tile: m.nearby})
	options := audit.Options{Trust: m.config.Trust, Entry: m.take, Finding: m.report, Batch: m.endBatch}
	a := audit.New(reader, options)
	if held.Size > 0 {
		if err := a.Load(ctx, m.path(workDir, "audit")); err != nil {
			if ctx.Err() != nil {
				return err
			}
			m.config.Log.Info("auditing the copy again from its start", "cause", err)
			a = audit.New(reader, options)
		}
		m.saved = a.Size()
		if _, err := a.RunTo(ctx, held.Note); err != nil {
			return err
		}
	}
	m.audit = a
	return nil
}
