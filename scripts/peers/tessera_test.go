package peers

import (
	"crypto/rand"
	"fmt"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/transparency-dev/tessera"
	"github.com/transparency-dev/tessera/storage/posix"
	"golang.org/x/mod/sumdb/note"

	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/witness"
)

func TestOurWitnessCosignsATesseraLog(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	skey, vkey, err := note.GenerateKey(rand.Reader, "tessera.example/log")
	server := testenv.Must(witness.Open(ctx, witness.Config{Dir: t.TempDir(), Logs: []string{testenv.Must(vkey, err)}}))
	defer server.Close()
	web := httptest.NewServer(server.Handler())
	defer web.Close()

	// Both sides read the line as the witness prints it.
	text := fmt.Appendf(nil, "%s\nquorum %s\n", server.PolicyLine(web.URL), server.Name())
	theirs, ours := testenv.Must(tessera.NewWitnessGroupFromPolicy(text)), testenv.Must(trust.ParsePolicy(text))
	options := tessera.NewAppendOptions().WithCheckpointSigner(testenv.Must(note.NewSigner(skey))).
		WithWitnesses(theirs, &tessera.WitnessOptions{Timeout: time.Minute}).
		WithCheckpointInterval(100*time.Millisecond).WithBatching(256, 10*time.Millisecond)
	appender, shutdown, reader, err := tessera.NewAppender(ctx, testenv.Must(posix.New(ctx, posix.Config{Path: t.TempDir()})), options)
	if err != nil {
		t.Fatal(err)
	}
	awaiter, size := tessera.NewPublicationAwaiter(ctx, reader.ReadCheckpoint, 20*time.Millisecond), int64(0)
	for _, more := range []int64{1, 6, 300, 1} {
		var last tessera.IndexFuture
		for range more {
			last = appender.Add(ctx, tessera.NewEntry(fmt.Append(nil, size)))
			size++
		}
		_, signed, err := awaiter.Await(ctx, last)
		c := testenv.Must(testenv.Must(trust.NewLog(vkey)).Open(testenv.Must(signed, err)))
		if met, _ := ours.Quorum(c); !met || !theirs.Satisfied(signed) || c.Size != size {
			t.Errorf("at size %d, our quorum is %v and Tessera's is %v:\n%s", size, met, theirs.Satisfied(signed), signed)
		}
	}
	if err := shutdown(ctx); err != nil {
		t.Error(err)
	}
}
