package tiles

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"strings"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/rollbook/rollbook/events"
)

// maxText is the most bytes of a checkpoint or a policy.
const maxText = 1 << 20

// A source is a folder or a web server that has a log's files.
type source interface {
	// read returns a file, or at least limit+1 bytes of one that is longer. The
	// error for a file that is not there wraps [fs.ErrNotExist].
	read(ctx context.Context, path string, limit int) ([]byte, error)
	// locate returns a file's path or URL, for a message.
	locate(path string) string
}

// A Reader reads the files of a log. It checks their form and not their
// content: see [Reader.Tree]. It is safe for concurrent use.
//
// The error for a missing file wraps [fs.ErrNotExist], and that for a tile of
// the wrong length is an [*events.Fault]. Each error names its file.
type Reader struct {
	source source
	nearby Nearby
}

// Open returns a reader of the log in a folder or at an http or https URL.
// Either may also be the one above it, which has the log in log/.
func Open(dirOrURL string) (*Reader, error) {
	var s source
	var err error
	if strings.Contains(dirOrURL, "://") {
		s, err = newRemote(dirOrURL)
	} else {
		s, err = findFolder(dirOrURL)
	}
	if err != nil {
		return nil, err
	}
	return &Reader{source: s}, nil
}

// String returns the log's folder or URL, with no password.
func (r *Reader) String() string { return r.source.locate("") }

// Remote reports whether the log is read over a network.
func (r *Reader) Remote() bool {
	_, ok := r.source.(*remote)
	return ok
}

// Checkpoint returns the log's newest signed checkpoint.
func (r *Reader) Checkpoint(ctx context.Context) ([]byte, error) {
	if r.nearby.Checkpoint != nil {
		return r.nearby.Checkpoint, nil
	}
	note, err := r.text(ctx, CheckpointFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w; name a log's folder or URL, which has the file checkpoint", err)
	}
	return note, err
}

// Policy returns the policy that the log's operator suggests.
func (r *Reader) Policy(ctx context.Context) ([]byte, error) { return r.text(ctx, PolicyFile) }

func (r *Reader) text(ctx context.Context, path string) ([]byte, error) {
	data, err := r.source.read(ctx, path, maxText)
	switch {
	case err != nil:
		return nil, err
	case isPage(data):
		return nil, pageError(r.source.locate(path))
	case len(data) > maxText:
		return nil, fmt.Errorf("%s has more than %d bytes, too many for a log's %s", r.source.locate(path), maxText, path)
	}
	return data, nil
}

// Bundle returns the entries of bundle n in a tree of a size.
func (r *Reader) Bundle(ctx context.Context, n, treeSize int64) ([][]byte, error) {
	data, err := r.Tile(ctx, At(BundleLevel, n, treeSize))
	if err != nil {
		return nil, err
	}
	return split(data), nil
}

// Tile returns the bytes of a hash tile or a bundle. A log may delete a partial
// tile once it has the full one, so a missing one is cut from a wider one.
func (r *Reader) Tile(ctx context.Context, t tlog.Tile) ([]byte, error) {
	data, _, err := r.find(ctx, t)
	return data, err
}

// find is Tile, and also returns the tile whose file it read.
func (r *Reader) find(ctx context.Context, t tlog.Tile) ([]byte, tlog.Tile, error) {
	if t.H != Height || t.W < 1 || t.W > Width || t.N < 0 || t.L < BundleLevel {
		return nil, t, fmt.Errorf("a log has no tile %+v", t)
	}
	if r.nearby.Tile != nil {
		if data := r.nearby.Tile(ctx, t); data != nil {
			return data, t, nil
		}
	}
	data, missing := r.exactly(ctx, t)
	if t.W == Width || !errors.Is(missing, fs.ErrNotExist) {
		return data, t, missing
	}
	for _, wider := range r.widerThan(t) {
		data, err := r.exactly(ctx, wider)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		data, _ = prefix(t, data)
		return data, wider, err
	}
	return nil, t, missing
}

// widerThan returns the tiles that may stand in for t. Only a folder is searched
// for partial ones: the specification forbids a client to guess at them.
func (r *Reader) widerThan(t tlog.Tile) []tlog.Tile {
	full := t
	full.W = Width
	if f, ok := r.source.(folder); ok {
		return append(f.widerPartials(t), full)
	}
	return []tlog.Tile{full}
}

func (r *Reader) exactly(ctx context.Context, t tlog.Tile) ([]byte, error) {
	data, err := r.source.read(ctx, Path(t), sizeLimit(t))
	if err != nil {
		return nil, err
	}
	items := "hashes"
	if t.L == BundleLevel {
		items = "entries"
	}
	switch whole, ok := prefix(t, data); {
	case ok && len(whole) == len(data): // first, since a true tile may start like a page
		return data, nil
	case isPage(data):
		return nil, pageError(r.Locate(t))
	case !ok:
		return nil, r.faultf(t, "is cut short: its %d bytes are not %d %s", len(data), t.W, items)
	default:
		return nil, r.faultf(t, "is too long: it goes on after its %d %s", t.W, items)
	}
}

// isPage reports whether data is HTML, with which many servers answer for a file
// that they lack, or while they are down. That is no fault of the log.
func isPage(data []byte) bool {
	return strings.HasPrefix(http.DetectContentType(bytes.TrimPrefix(data, []byte("\ufeff"))), "text/html")
}

func pageError(place string) error {
	return fmt.Errorf("%w: a web page is in its place", missingError(place))
}

// Locate returns the path or URL of a tile, for a message.
func (r *Reader) Locate(t tlog.Tile) string { return r.source.locate(Path(t)) }

func (r *Reader) faultf(t tlog.Tile, format string, args ...any) *events.Fault {
	return events.Faultf(events.CodeTree, events.NoEntry, "%s %s", r.Locate(t), fmt.Sprintf(format, args...))
}

// Nearby is what a reader need not fetch. Either field may be nil.
type Nearby struct {
	Checkpoint []byte
	// Tile returns a tile of the right length, or nil.
	Tile func(context.Context, tlog.Tile) []byte
}

// Preferring returns a reader that goes to r's source only for what is not nearby.
func (r *Reader) Preferring(nearby Nearby) *Reader { return &Reader{r.source, nearby} }

// Hashes returns the hashes of a tree, each checked against its root.
func (r *Reader) Hashes(ctx context.Context, tree tlog.Tree) tlog.HashReader {
	return r.Tree(tree).Hashes(ctx)
}
