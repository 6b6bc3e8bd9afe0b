package mirror_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/rollbook/rollbook/ledger/logtest"
	"github.com/rollbook/rollbook/ledger/mirror"
	"github.com/rollbook/rollbook/ledger/tiles"
)

func Example() {
	dir := must(os.MkdirTemp("", "mirror"))
	defer func() { _ = os.RemoveAll(dir) }()
	played := must(logtest.New(filepath.Join(dir, "source"), logtest.Config{}))
	if err := played.Play(3, 0); err != nil {
		log.Panic(err)
	}

	ctx := context.Background()
	m := must(mirror.Open(ctx, mirror.Config{
		Source: must(tiles.Open(played.Dir)), // or a URL
		Dir:    filepath.Join(dir, "copy"),
		Trust:  played.Trust,
	}))
	defer m.Close()
	status := must(m.Sync(ctx))
	fmt.Println(status.Verdict, status.Games.Verified)
	// Output: verified 3
}
