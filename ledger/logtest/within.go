package logtest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/rollbook/rollbook/ledger/tiles"
)

// Within checks that every tile in a copy's folder, published or not, has the
// bytes that it has in the original's.
func Within(copyDir, originalDir string) error {
	original, err := tiles.Open(originalDir)
	if err != nil {
		return err
	}
	files := os.DirFS(copyDir)
	return fs.WalkDir(files, "tile", func(path string, file fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		tile, isTile := tiles.ParsePath(path)
		if err != nil || !isTile || file.IsDir() {
			return err
		}
		got, err := fs.ReadFile(files, path)
		want, lacking := original.Tile(context.Background(), tile)
		if err = errors.Join(err, lacking); err == nil && !bytes.Equal(got, want) {
			return fmt.Errorf("the copy's %s differs from the original's", path)
		}
		return err
	})
}
