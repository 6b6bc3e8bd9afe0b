package roster

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/singleflight"
)

// Bucket is the JetStream key-value bucket through which a cluster shares its roster.
const Bucket = "ROLLBOOK_SERVERS"

const (
	patience      = time.Second
	startPatience = 30 * time.Second // for a cluster that is still electing its leaders
)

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
	// The key is the log's own, so that a folder of another log that strays here lets nobody in.
	shared := &bucket{key: fmt.Sprintf("%x", sha256.Sum256([]byte(r.dir.Genesis.Key)))}
	theirs, err := backoff.Retry(ctx, func() (stored, error) {
		if err := shared.open(ctx, js, replicas); err != nil {
			return stored{}, err
		}
		return shared.get()
	}, backoff.WithBackOff(backoff.NewConstantBackOff(interval)), backoff.WithMaxElapsedTime(startPatience))
	if err != nil {
		return fmt.Errorf("%w; check that the account has JetStream, and that as many servers are up as --replicas asks for", err)
	}
	r.absorb(theirs.book)
	r.bucket.Store(shared)
	return nil
}

func (b *bucket) open(ctx context.Context, js jetstream.JetStream, replicas int) (err error) {
	ctx, cancel := context.WithTimeout(ctx, 3*patience)
	defer cancel()
	if b.store, err = js.KeyValue(ctx, Bucket); errors.Is(err, jetstream.ErrBucketNotFound) {
		b.store, err = js.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: Bucket, Replicas: replicas})
	}
	if err == nil {
		return nil
	}
	err = fmt.Errorf("the bucket %s for tokens: %w", Bucket, err)
	refusal, _ := errors.AsType[*jetstream.APIError](err)
	if errors.Is(err, nats.ErrNoResponders) || refusal != nil && slices.Contains(hopeless, refusal.ErrorCode) {
		return backoff.Permanent(err)
	}
	return err
}

// hopeless lists the refusals that no election ends.
var hopeless = []jetstream.ErrorCode{
	jetstream.JSErrCodeJetStreamNotEnabled,
	jetstream.JSErrCodeJetStreamNotEnabledForAccount,
	10074, // replicas on a server that is in no cluster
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
	return value.(stored), nil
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
