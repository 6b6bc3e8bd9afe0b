package stream

import (
	"context"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// A Value is a key in a JetStream bucket.
type Value struct {
	*bucket
	key string
}

type bucket struct {
	store jetstream.KeyValue
	open  func(context.Context) (jetstream.KeyValue, error) // makes it if there is none
}

// Shared is what the processes of a ledger share beside the stream. Losing any
// of it loses no entry and breaks no promise.
type Shared struct {
	// Lease and Checkpoint change all the time, so they are kept in memory: they
	// cost no sync, and go on working on a full disk.
	Lease      Lease
	Checkpoint Value // the newest that the writer has published
	Uptime     Value // when the ledger was not serving
}

// Shared opens or makes the buckets.
func (s *Stream) Shared(ctx context.Context) (*Shared, error) {
	live, err := s.bucket(ctx, Name+"_LIVE", jetstream.MemoryStorage)
	if err != nil {
		return nil, err
	}
	state, err := s.bucket(ctx, Name+"_STATE", jetstream.FileStorage)
	if err != nil {
		return nil, err
	}
	return &Shared{
		Lease:      Lease{Value{live, "lease"}},
		Checkpoint: Value{live, "checkpoint"},
		Uptime:     Value{state, "uptime"},
	}, nil
}

func (s *Stream) bucket(ctx context.Context, name string, storage jetstream.StorageType) (*bucket, error) {
	open := func(ctx context.Context) (jetstream.KeyValue, error) {
		store, err := s.js.KeyValue(ctx, name)
		if errors.Is(err, jetstream.ErrBucketNotFound) {
			return s.js.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: name, Storage: storage, Replicas: s.config.Replicas})
		}
		return store, err
	}
	store, err := open(ctx)
	if err != nil {
		return nil, fmt.Errorf("opening the bucket %s, in %v storage: %w", name, storage, s.classify(err))
	}
	return &bucket{store, open}, nil
}

// Get returns the value, or nil if it was never put. It may be a moment old.
func (v Value) Get(ctx context.Context) ([]byte, error) {
	value, _, err := v.get(ctx)
	return value, err
}

func (v Value) get(ctx context.Context) (value []byte, revision uint64, err error) {
	entry, err := v.store.Get(ctx, v.key)
	if errors.Is(err, nats.ErrNoResponders) {
		// A lone server that restarts forgets even that it had a bucket in memory.
		if _, err = v.open(ctx); err == nil {
			entry, err = v.store.Get(ctx, v.key)
		}
	}
	if errors.Is(err, jetstream.ErrKeyNotFound) {
		return nil, 0, nil
	} else if err != nil {
		return nil, 0, err
	}
	return entry.Value(), entry.Revision(), nil
}

// Put replaces the value.
func (v Value) Put(ctx context.Context, value []byte) error {
	_, err := v.store.Put(ctx, v.key, value)
	return err
}
