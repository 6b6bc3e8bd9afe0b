package peers

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"filippo.io/torchwood"
	"github.com/transparency-dev/merkle/rfc6962"
	"github.com/transparency-dev/tessera/api"
	"github.com/transparency-dev/tessera/client"
	"github.com/transparency-dev/tessera/fsck"
	"golang.org/x/mod/sumdb/note"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/datadir"
)

// readers check the whole log under a URL, with no code of ours.
var readers = map[string]func(ctx context.Context, prefix string, log events.Genesis) error{
	"Tessera's fsck":     tesseraFsck,
	"torchwood's client": torchwoodClient,
}

func tesseraFsck(ctx context.Context, prefix string, log events.Genesis) error {
	leafHashes := func(text []byte) (hashes [][]byte, err error) {
		var bundle api.EntryBundle
		err = bundle.UnmarshalText(text)
		for _, entry := range bundle.Entries {
			hashes = append(hashes, rfc6962.DefaultHasher.HashLeaf(entry))
		}
		return hashes, err
	}
	fetcher := testenv.Must(client.NewHTTPFetcher(testenv.Must(url.Parse(prefix)), nil))
	return fsck.New(log.Origin, testenv.Must(note.NewVerifier(log.Key)), fetcher, leafHashes, fsck.Opts{N: 8}).Check(ctx)
}

func torchwoodClient(ctx context.Context, prefix string, log events.Genesis) error {
	fetcher := testenv.Must(torchwood.NewTileFetcher(prefix))
	signed, err := fetcher.ReadEndpoint(ctx, "checkpoint")
	if err != nil {
		return err
	}
	n, err := note.Open(signed, note.VerifierList(testenv.Must(note.NewVerifier(log.Key))))
	if err != nil {
		return err
	}
	c, err := torchwood.ParseCheckpoint(n.Text)
	if err != nil {
		return err
	}
	// A pass may stop before the last, partial bundle, and the next one reads that.
	reader, next := testenv.Must(torchwood.NewClient(fetcher)), int64(0)
	for range 2 {
		for index := range reader.Entries(ctx, c.Tree, next) {
			next = index + 1
		}
		if err := reader.Err(); err != nil || next == c.N {
			return err
		}
	}
	return fmt.Errorf("read %d of %d entries", next, c.N)
}

func TestPeersAcceptTheDemosLog(t *testing.T) {
	t.Parallel()
	rollbook, dir := build(t, "./cmd/rollbook", "-C", testenv.Root(t)), filepath.Join(t.TempDir(), "demo")
	run(t, exec.CommandContext(t.Context(), string(rollbook), "demo", "--data", dir, "--listen", "127.0.0.1:0", "--games", "6", "--exit"))
	log := testenv.Must(datadir.Open(dir)).Genesis
	files := httptest.NewServer(http.FileServer(http.Dir(filepath.Join(dir, "log"))))
	defer files.Close()

	expect := func(accepted bool) {
		for name, read := range readers {
			if err := read(t.Context(), files.URL, log); (err == nil) != accepted {
				t.Errorf("%s gave %v, and should accept: %v", name, err, accepted)
			}
		}
	}
	expect(true)
	bundle := filepath.Join(dir, "log", "tile", "entries", "000")
	text := testenv.Must(os.ReadFile(bundle))
	text[20] ^= 1
	testenv.Must(0, os.WriteFile(bundle, text, 0o600))
	expect(false)
}
