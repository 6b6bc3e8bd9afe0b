package stream_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/broker"
	"github.com/rollbook/rollbook/ledger/internal/stream"
)

func open(t *testing.T) (*stream.Stream, stream.Config, jetstream.JetStream) {
	t.Helper()
	b := testenv.Must(broker.Start(broker.Config{StoreDir: t.TempDir(), Log: slog.New(slog.DiscardHandler)}))
	t.Cleanup(b.Close)
	config := stream.Config{NATS: b.Stream, Key: "key", Replicas: 1}
	return testenv.Must(stream.Open(t.Context(), config)), config, testenv.Must(jetstream.New(b.Stream))
}

func TestAFenceShutsOutTheEarlierWriter(t *testing.T) {
	s, _, _ := open(t)
	ctx := t.Context()
	old := testenv.Must(s.Fence(ctx, "old", 0, stream.Head{}))
	if err := errors.Join(old.Append(ctx, []byte("a\n"), stream.Head{Size: 1}), old.Confirm(ctx)); err != nil {
		t.Fatal(err)
	}
	if _, err := s.Fence(ctx, "late", 0, stream.Head{}); !errors.Is(err, stream.ErrFenced) {
		t.Errorf("a fence that is the same but for its writer: %v", err)
	}
	testenv.Must(s.Fence(ctx, "new", 2, stream.Head{Size: 1}))
	if err := old.Confirm(ctx); !errors.Is(err, stream.ErrFenced) {
		t.Errorf("the old writer confirms: %v", err)
	}
	if err := old.Append(ctx, []byte("b\n"), stream.Head{Size: 2}); !errors.Is(err, stream.ErrFenced) {
		t.Errorf("the old writer appends: %v", err)
	}
	if last := testenv.Must(s.Last(ctx)); last != 3 {
		t.Errorf("the stream has %d blocks", last)
	}
}

func TestEveryRangeOfEntriesIsFound(t *testing.T) {
	s, _, _ := open(t)
	ctx := t.Context()
	writer := testenv.Must(s.Fence(ctx, "writer", 0, stream.Head{}))
	var size int64
	for _, entries := range []int{1, 0, 0, 3, 1, 1, 0, 2, 1, 1, 1, 0} {
		var lines []byte
		for range entries {
			lines = fmt.Appendln(lines, size)
			size++
		}
		if err := writer.Append(ctx, lines, stream.Head{Size: size}); err != nil {
			t.Fatal(err)
		}
	}
	for from := range size {
		for to := from + 1; to <= size; to++ {
			entries := testenv.Must(s.Entries(ctx, from, to))
			if int64(len(entries)) != to-from || string(entries[0]) != fmt.Sprint(from) {
				t.Fatalf("entries %d to %d are %q", from, to, entries)
			}
		}
	}
	if _, err := s.Entries(ctx, 0, size+1); !errors.Is(err, stream.ErrDamaged) {
		t.Errorf("past the end: %v", err)
	}
}

func TestNothingCanBeDeletedFromTheStream(t *testing.T) {
	s, _, js := open(t)
	testenv.Must(s.Fence(t.Context(), "writer", 0, stream.Head{}))
	raw := testenv.Must(js.Stream(t.Context(), "ROLLBOOK"))
	if raw.Purge(t.Context()) == nil || raw.DeleteMsg(t.Context(), 1) == nil {
		t.Error("a block was deleted")
	}
	if err := js.DeleteStream(t.Context(), "ROLLBOOK"); err != nil {
		t.Fatal(err)
	}
	if _, err := s.Last(t.Context()); !errors.Is(err, stream.ErrDamaged) {
		t.Errorf("a deleted stream: %v", err)
	}
}

func TestAStreamThatCouldLoseBlocksIsRefusedUntouched(t *testing.T) {
	_, config, js := open(t)
	ctx := t.Context()
	good := testenv.Must(js.Stream(ctx, "ROLLBOOK")).CachedInfo().Config
	meta := func(key, value string) func(*jetstream.StreamConfig) {
		return func(c *jetstream.StreamConfig) {
			c.Metadata = map[string]string{"rollbook.format": "1", "rollbook.key": "key", "rollbook.restored": "0"}
			c.Metadata[key] = value
		}
	}
	for want, change := range map[string]func(*jetstream.StreamConfig){
		"upgrade rollbook": meta("rollbook.format", "2"),
		"holds the log":    meta("rollbook.key", "other"),
		"did not make it":  func(c *jetstream.StreamConfig) { c.Metadata = nil },
		"in memory":        func(c *jetstream.StreamConfig) { c.Storage = jetstream.MemoryStorage },
		"async":            func(c *jetstream.StreamConfig) { c.PersistMode = jetstream.AsyncPersistMode },
		"retention":        func(c *jetstream.StreamConfig) { c.Retention = jetstream.InterestPolicy },
		"limit on age":     func(c *jetstream.StreamConfig) { c.MaxAge = time.Hour },
		"remove the limit": func(c *jetstream.StreamConfig) { c.MaxBytes = 1 << 20 },
		"deny delete":      func(c *jetstream.StreamConfig) { c.DenyDelete = false },
	} {
		bad := good
		change(&bad)
		if err := js.DeleteStream(ctx, "ROLLBOOK"); err != nil {
			t.Fatal(err)
		}
		raw := testenv.Must(js.CreateStream(ctx, bad))
		if _, err := stream.Open(ctx, config); !errors.Is(err, stream.ErrUnfit) || !strings.Contains(err.Error(), want) || testenv.Must(raw.Info(ctx)).State.LastSeq != 0 {
			t.Errorf("%v, want %q", err, want)
		}
	}
}

func TestALeaseThatIsNotRenewedIsTaken(t *testing.T) {
	s, _, _ := open(t)
	lease := testenv.Must(s.Shared(t.Context())).Lease
	run := func(name string) (holders chan string, stop context.CancelFunc) {
		ctx, stop := context.WithCancel(t.Context())
		holders = make(chan string, 10)
		go lease.Candidate(name).Run(ctx, func(holder string) { holders <- holder })
		return holders, stop
	}
	first, die := run("first")
	if holder := <-first; holder != "first" {
		t.Fatalf("a free lease went to %q", holder)
	}
	second, stop := run("second")
	defer stop()
	if holder := <-second; holder != "first" {
		t.Fatalf("a living holder lost the lease to %q", holder)
	}
	die()
	testenv.Eventually(t, "the second to take the lease", func() bool { return len(second) > 0 && <-second == "second" })
}
