package tiles

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/klauspost/compress/gzhttp"
)

const (
	answerTimeout  = 15 * time.Second
	requestTimeout = time.Minute // with its body
	maxTries       = 5           // for a file, with growing pauses
	maxPause       = time.Minute // that a reader sits out in all for one file, when it is asked to
	typicalFile    = 96 << 10    // bytes, for a response that does not give its length
)

var client = sync.OnceValue(func() *http.Client {
	transport := &http.Transport{
		Proxy:                 http.ProxyFromEnvironment,
		DialContext:           (&net.Dialer{Timeout: answerTimeout}).DialContext,
		TLSHandshakeTimeout:   answerTimeout,
		ResponseHeaderTimeout: answerTimeout,
		ForceAttemptHTTP2:     true,
		MaxIdleConnsPerHost:   64,
		IdleConnTimeout:       time.Minute,
	}
	return &http.Client{Timeout: requestTimeout, Transport: gzhttp.Transport(transport, gzhttp.TransportEnableZstd(false))}
})

// A BusyError says that a server asked, by Retry-After, to be left alone for
// longer than a reader waits. Until then the reader sends it no request.
type BusyError struct {
	URL   string
	Until time.Time
}

func (e *BusyError) Error() string {
	return fmt.Sprintf("%s: the server is busy; try again in %v", e.URL, time.Until(e.Until).Round(time.Second))
}

// A remote is a source on a web server.
type remote struct {
	given      *url.URL
	prefix     atomic.Pointer[url.URL] // nil until a checkpoint has been found
	quietUntil atomic.Int64            // Unix milliseconds; one Retry-After holds back every request
}

func newRemote(address string) (*remote, error) {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("a log's URL must be like https://example.org/log/")
	}
	u.Path, u.RawPath, u.Fragment = strings.TrimSuffix(u.Path, "/"+CheckpointFile), "", ""
	return &remote{given: u}, nil
}

func (r *remote) locate(path string) string {
	if prefix := r.prefix.Load(); prefix != nil {
		return prefix.JoinPath(path).Redacted()
	}
	return r.given.JoinPath(path).Redacted()
}

func (r *remote) read(ctx context.Context, path string, limit int) ([]byte, error) {
	if r.prefix.Load() == nil {
		if note, err := r.findPrefix(ctx); err != nil || path == CheckpointFile {
			return note, err
		}
	}
	return r.get(ctx, r.prefix.Load().JoinPath(path), limit)
}

// findPrefix looks for the checkpoint at the given URL and under its log/. Many
// servers answer an unknown path with a web page or a 403, and not with a 404.
func (r *remote) findPrefix(ctx context.Context) ([]byte, error) {
	var first error
	for _, prefix := range []*url.URL{r.given, r.given.JoinPath("log")} {
		u := prefix.JoinPath(CheckpointFile)
		note, err := r.get(ctx, u, maxText)
		if err == nil && isPage(note) {
			err = pageError(u.Redacted())
		}
		if err == nil {
			r.prefix.Store(prefix)
			return note, nil
		}
		if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if first == nil {
			first = err
		}
	}
	return nil, first
}

// get tries again after a failure that may pass.
func (r *remote) get(ctx context.Context, u *url.URL, limit int) ([]byte, error) {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.Multiplier = 50*time.Millisecond, 2.5
	patience := time.Now().Add(maxPause)
	return backoff.Retry(ctx, func() ([]byte, error) {
		for {
			if err := r.keepQuiet(ctx, u, patience); err != nil {
				return nil, backoff.Permanent(err)
			}
			if data, err := r.getOnce(ctx, u, limit); !errors.Is(err, errAskedToWait) {
				return data, err
			}
		}
	}, backoff.WithBackOff(pauses), backoff.WithMaxTries(maxTries))
}

func (r *remote) keepQuiet(ctx context.Context, u *url.URL, patience time.Time) error {
	for {
		until := time.UnixMilli(r.quietUntil.Load())
		switch {
		case !until.After(time.Now()):
			return nil
		case until.After(patience):
			return &BusyError{u.Redacted(), until}
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Until(until)):
		}
	}
}

var errAskedToWait = errors.New("asked to wait")

func (r *remote) getOnce(ctx context.Context, u *url.URL, limit int) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), nil)
	if err != nil {
		return nil, backoff.Permanent(err)
	}
	request.Header.Set("User-Agent", "rollbook")
	response, err := client().Do(request)
	if err != nil {
		return nil, fmt.Errorf("%w; check the address, or try a mirror", err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, r.refusal(u, response)
	}
	expected := response.ContentLength
	if expected < 0 {
		expected = typicalFile
	}
	data, err := readAtMost(response.Body, expected, limit+1)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", u.Redacted(), err)
	}
	return data, nil
}

func (r *remote) refusal(u *url.URL, response *http.Response) error {
	status := response.StatusCode
	err := fmt.Errorf("%s: the server answers %d %s", u.Redacted(), status, http.StatusText(status))
	switch {
	case status == http.StatusNotFound, status == http.StatusGone:
		return backoff.Permanent(missingError(u.Redacted()))
	case status == http.StatusForbidden: // how S3 says that it has no such file
		return backoff.Permanent(fmt.Errorf("%w, or forbidden", missingError(u.Redacted())))
	case status < http.StatusInternalServerError && status != http.StatusTooManyRequests && status != http.StatusRequestTimeout:
		return backoff.Permanent(err)
	}
	until, ok := retryAfter(response.Header.Get("Retry-After"))
	if !ok {
		return err
	}
	for {
		if old := r.quietUntil.Load(); old > until.UnixMilli() || r.quietUntil.CompareAndSwap(old, until.UnixMilli()+1) {
			return errAskedToWait
		}
	}
}

// retryAfter reads both forms of RFC 9110, section 10.2.3, and reports whether
// the time is still to come. It takes more than a day for a mistake.
func retryAfter(header string) (time.Time, bool) {
	var pause time.Duration
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		pause = time.Duration(seconds) * time.Second
	} else if date, err := http.ParseTime(header); err == nil {
		pause = time.Until(date)
	}
	return time.Now().Add(min(pause, 24*time.Hour)), pause > 0
}
