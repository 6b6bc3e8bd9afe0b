package roster

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/singleflight"
)

// Bucket is the JetStream key-value bucket through which a cluster shares its roster.
const Bucket = "ROLLBOOK_SERVERS"

const patience = time.Second

type bucket struct {
	store jetstream.KeyValue
	key   string
	gets  singleflight.Group // a flood of wrong tokens has one request in flight
}

// Share makes r one of the copies that meet in the cluster's bucket. It comes before [Roster.Follow].
func (r *Roster) Share(ctx context.Context, conn *nats.Conn, replicas int) error {
	js, err := jetstream.New(conn)
	if err != nil {
		return err
	}
	store, err := js.KeyValue(ctx, Bucket)
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		store, err = js.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: Bucket, Replicas: replicas})
	}
	if err != nil {
		return fmt.Errorf("the bucket %s for tokens: %w", Bucket, err)
	}
	// The key is the log's own, so that a folder of another log that strays here lets nobody in.
	shared := &bucket{store: store, key: fmt.Sprintf("%x", sha256.Sum256([]byte(r.dir.Genesis.Key)))}
	theirs, err := shared.get()
	if err != nil {
		return err
	}
	r.absorb(theirs.book)
	r.bucket.Store(shared)
	return nil
}

type stored struct {
	book     *book
	revision uint64 // 0 if there is none yet
}

func (b *bucket) get() (stored, error) {
	value, err, _ := b.gets.Do(b.key, func() (any, error) {
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		entry, err := b.store.Get(ctx, b.key)
		if errors.Is(err, jetstream.ErrKeyNotFound) {
			return stored{book: newBook()}, nil
		}
		if err != nil {
			return nil, err
		}
		theirs, err := parseBook(entry.Value())
		return stored{theirs, entry.Revision()}, err
	})
	if err != nil {
		return stored{}, fmt.Errorf("the bucket %s for tokens: %w", Bucket, err)
	}
	return value.(stored), nil //nolint:forcetypeassert // set just above
}

// replace fails if another process has written since that revision. The next round merges the two.
func (b *bucket) replace(ctx context.Context, revision uint64, with *book) error {
	text, err := with.text()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if revision == 0 {
		_, err = b.store.Create(ctx, b.key, text)
	} else {
		_, err = b.store.Update(ctx, b.key, text, revision)
	}
	return err
}
