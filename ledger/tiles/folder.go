package tiles

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"golang.org/x/mod/sumdb/tlog"
)

// A folder is a source on disk.
type folder string

func findFolder(dir string) (folder, error) {
	info, err := os.Stat(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("%s: %w; name a log's folder, or its URL with http:// or https://", dir, fs.ErrNotExist)
	case err != nil:
		return "", err
	case !info.IsDir():
		return "", fmt.Errorf("%s is a file; name a log's folder, which has checkpoint and tile/", dir)
	}
	f, below := folder(dir), folder(filepath.Join(dir, "log"))
	if !f.has(CheckpointFile) && below.has(CheckpointFile) {
		return below, nil
	}
	return f, nil
}

func (f folder) locate(path string) string { return filepath.Join(string(f), filepath.FromSlash(path)) }

func (f folder) has(path string) bool {
	_, err := os.Stat(f.locate(path))
	return err == nil
}

func (f folder) read(ctx context.Context, path string, limit int) ([]byte, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	// Opening comes second, since it would wait for ever on a named pipe.
	path = f.locate(path)
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, missingError(path)
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a plain file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return readAtMost(file, info.Size(), limit+1)
}

// readAtMost reads r to its end or up to a limit, with one allocation if it has
// the expected size.
func readAtMost(r io.Reader, expected int64, limit int) ([]byte, error) {
	data := make([]byte, 0, min(expected, int64(limit)-1)+1)
	for len(data) < limit {
		if len(data) == cap(data) {
			data = append(make([]byte, 0, min(2*len(data), limit)), data...)
		}
		n, err := r.Read(data[len(data):cap(data)])
		data = data[:len(data)+n]
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
	}
	return data, nil
}

// widerPartials lists the partial tiles on disk that start with t.
func (f folder) widerPartials(t tlog.Tile) (wider []tlog.Tile) {
	files, _ := os.ReadDir(filepath.Dir(f.locate(Path(t)))) // no folder, no tiles
	for _, file := range files {
		if w, err := strconv.Atoi(file.Name()); err == nil && t.W < w && w < Width {
			wider = append(wider, tlog.Tile{H: t.H, L: t.L, N: t.N, W: w})
		}
	}
	return wider
}

// A missingError is the path or URL of a file that is not there.
type missingError string

func (e missingError) Error() string { return string(e) + " is missing" }
func (e missingError) Unwrap() error { return fs.ErrNotExist }
