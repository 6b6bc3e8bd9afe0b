// Package stream keeps the log in NATS JetStream, as blocks of entries, and
// holds the little that the processes of one ledger share beside it.
//
// Safety rests on one thing: a block is appended only if the stream still ends
// where its writer last saw it end. The lease merely keeps writers from
// getting in each other's way.
package stream

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Format is the version of the stream's layout that this program writes, and
// the newest that it opens.
const Format = 1

// Name is the stream's in JetStream.
const Name = "ROLLBOOK"

const (
	subject = "ledger.blocks"

	metaFormat   = "rollbook.format"
	metaKey      = "rollbook.key"
	metaRestored = "rollbook.restored"
)

// ErrUnfit is wrapped by the errors of a stream that must not be used, however often it is tried.
var ErrUnfit = errors.New("the stream " + Name + " cannot be used")

// ErrDamaged is wrapped by the errors of a stream that has lost or changed blocks.
var ErrDamaged = errors.New("the stream " + Name + " is damaged")

// ErrUnloadable is wrapped by the error of a stream whose files are so damaged
// that NATS can neither open it nor make it again.
var ErrUnloadable = fmt.Errorf("%w: NATS cannot load its files", ErrDamaged)

// Config says which log a stream holds, and how to make it if there is none.
type Config struct {
	NATS     *nats.Conn
	Key      string // the log's verifier key
	Replicas int

	// Acknowledged, if it is set, is told the log's size after each block of a [Writer].
	Acknowledged func(size int64)
}

// A Stream is safe for concurrent use.
type Stream struct {
	js       jetstream.JetStream
	stream   jetstream.Stream
	config   Config
	restored int64
}

// Open opens the stream, or makes an empty one. It refuses one of another log,
// of a newer format, or with a setting under which NATS could drop a block.
func Open(ctx context.Context, c Config) (*Stream, error) {
	js, err := jetstream.New(c.NATS)
	if err != nil {
		return nil, err
	}
	s := &Stream{js: js, config: c}
	if s.stream, err = js.Stream(ctx, Name); errors.Is(err, jetstream.ErrStreamNotFound) {
		err = s.create(ctx, 0)
	}
	if err != nil {
		return nil, fmt.Errorf("opening the stream %s: %w", Name, s.classify(err))
	}
	config := s.stream.CachedInfo().Config
	if flaw := s.flaw(config); flaw != "" {
		return nil, fmt.Errorf("%w: %s", ErrUnfit, flaw)
	}
	if s.restored, err = strconv.ParseInt(config.Metadata[metaRestored], 10, 64); err != nil {
		return nil, fmt.Errorf("%w: its metadata has no number under %s", ErrUnfit, metaRestored)
	}
	return s, nil
}

// classify tells an error that is in a lone server's files from one that may pass.
func (s *Stream) classify(err error) error {
	const createFailed = 10049
	refusal, ok := errors.AsType[*jetstream.APIError](err)
	if ok && refusal.ErrorCode == createFailed && s.config.Replicas == 1 {
		return fmt.Errorf("%w (%s)", ErrUnloadable, refusal.Description)
	}
	return err
}

func (s *Stream) create(ctx context.Context, restored int64) (err error) {
	s.stream, err = s.js.CreateStream(ctx, jetstream.StreamConfig{
		Name:        Name,
		Description: "Blocks of rollbook entries, one entry a line",
		Subjects:    []string{subject},
		Storage:     jetstream.FileStorage,
		Replicas:    s.config.Replicas,
		DenyDelete:  true,
		DenyPurge:   true,
		// No block has an id. At each start NATS reads all that is this recent, two minutes by default.
		Duplicates: 100 * time.Millisecond,
		Metadata: map[string]string{
			metaFormat:   strconv.Itoa(Format),
			metaKey:      s.config.Key,
			metaRestored: strconv.FormatInt(restored, 10),
		},
	})
	s.restored = restored
	return err
}

// flaw says why a stream with this configuration cannot hold the log, or nothing if it can.
func (s *Stream) flaw(c jetstream.StreamConfig) string {
	format, err := strconv.Atoi(c.Metadata[metaFormat])
	switch {
	case err != nil:
		return "rollbook did not make it; give the ledger a NATS account of its own"
	case format > Format:
		return fmt.Sprintf("it has format %d, and this program knows %d; upgrade rollbook", format, Format)
	case c.Metadata[metaKey] != s.config.Key:
		return fmt.Sprintf("it holds the log %s, not %s; use that log's data folder, or another NATS account", c.Metadata[metaKey], s.config.Key)
	case c.Storage != jetstream.FileStorage:
		return "it is kept in memory, not in files"
	case c.PersistMode == jetstream.AsyncPersistMode:
		return "its persist mode is async, so NATS would acknowledge a block before it is on disk"
	case c.Retention != jetstream.LimitsPolicy:
		return fmt.Sprintf("its retention is %v, so NATS would delete blocks that were read", c.Retention)
	case c.MaxAge > 0 || c.MaxMsgs > 0 || c.MaxBytes > 0 || c.MaxMsgsPerSubject > 0 || c.MaxMsgSize > 0:
		return "it has a limit on age, messages or bytes, so NATS would delete or refuse blocks; remove the limit"
	case !c.DenyDelete || !c.DenyPurge || c.AllowRollup || c.AllowMsgTTL:
		return "it must deny delete and purge, and allow neither rollups nor message TTLs"
	case c.NoAck || c.Sealed:
		return "it is sealed, or sends no acknowledgements"
	case max(c.Replicas, 1) < s.config.Replicas:
		return fmt.Sprintf("it has %d replicas, not %d; scale it with `nats stream edit`, or change --replicas", c.Replicas, s.config.Replicas)
	}
	return ""
}

// Restored returns the size that the log had when the stream was last rebuilt
// from a copy, or 0 if it never was.
func (s *Stream) Restored() int64 { return s.restored }

// Replace deletes the stream, and makes an empty one that is to be filled from
// a copy of the given size. Nothing else may use s meanwhile.
func (s *Stream) Replace(ctx context.Context, restored int64) error {
	if err := s.js.DeleteStream(ctx, Name); err != nil {
		return err
	}
	return s.create(ctx, restored)
}

// Last returns the sequence of the newest block, or 0 if there is none. It
// checks the stream's settings again, and that no block is known to be missing.
func (s *Stream) Last(ctx context.Context) (uint64, error) {
	// Info would change s.stream under other goroutines.
	fresh, err := askLeader(ctx, func(ctx context.Context) (jetstream.Stream, error) { return s.js.Stream(ctx, Name) })
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return 0, fmt.Errorf("%w: it was deleted", ErrDamaged)
	} else if err != nil {
		return 0, err
	}
	info := fresh.CachedInfo()
	if flaw := s.flaw(info.Config); flaw != "" {
		return 0, fmt.Errorf("%w: %s", ErrUnfit, flaw)
	}
	if info.Cluster != nil && info.Cluster.Leader == "" {
		return 0, errors.New("the stream has no leader") // a replica that answers may be behind
	}
	if state := info.State; state.Msgs != state.LastSeq {
		return state.LastSeq, fmt.Errorf("%w: it has only %d of its %d blocks", ErrDamaged, state.Msgs, state.LastSeq)
	}
	return info.State.LastSeq, nil
}
