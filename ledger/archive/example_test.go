package archive_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/ledger/archive"
	"github.com/rollbook/rollbook/ledger/logtest"
)

// An archive over a log's folder builds its own index, and cuts any game's record.
func Example() {
	dir := must(os.MkdirTemp("", "archive"))
	defer func() { _ = os.RemoveAll(dir) }()
	played := must(logtest.New(filepath.Join(dir, "log"), logtest.Config{Witnessed: true}))
	if err := played.Play(1, 0); err != nil {
		log.Panic(err)
	}

	ctx := context.Background()
	a := must(archive.Open(ctx, archive.Config{LogDir: played.Dir, IndexDir: filepath.Join(dir, "index")}, played.Checkpoint))
	defer a.Close()
	result := verify.Check(must(a.Record(ctx, played.Games[0])), played.Trust)
	fmt.Println(result.Verdict, result.Grade)
	// Output: verified proven
}
