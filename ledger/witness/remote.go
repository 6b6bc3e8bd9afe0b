package witness

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/rollbook/rollbook/events/trust"
)

const requestTimeout = 5 * time.Second

// An outcome is how a request went, as the metrics name it.
type outcome string

const (
	cosigned  outcome = "cosigned"
	postdated outcome = "postdated" // a true cosignature, dated ahead of the ledger's clock
	behind    outcome = "behind"    // it holds another size than was thought, and is sent a proof from that
	ahead     outcome = "ahead"     // it says that it holds a larger tree than the ledger's
	busy      outcome = "busy"      // it had not answered for an earlier checkpoint
	away      outcome = "away"
	refused   outcome = "refused"
	invalid   outcome = "invalid" // its answer had no true cosignature
)

var outcomes = []outcome{cosigned, postdated, behind, ahead, busy, away, refused, invalid}

// A remote is a witness as the ledger knows it.
type remote struct {
	trust.Witness
	web http.Client

	mu      sync.Mutex
	size    int64         // what it is thought to hold
	open    chan struct{} // closed when the open request ends; nil without one
	last    reply         // to the last request that ended
	lastFor string        // the text of that request's checkpoint
	trouble outcome       // what was last logged
}

func newRemote(w trust.Witness) *remote {
	return &remote{Witness: w, web: http.Client{
		Timeout: requestTimeout,
		// A witness is not trusted to send the ledger to other addresses.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// A reply is what came of a request.
type reply struct {
	from        *remote
	outcome     outcome
	cosignature trust.Cosignature
	size        int64 // what the witness holds, if it cosigned or said so
	offset      int64 // seconds by which the cosignature's date is ahead
	err         error
}

// date holds a cosignature's date against the time at which it came.
func (r *reply) date(now time.Time) {
	r.offset = r.cosignature.Time - now.Unix()
	if r.cosignature.Time > now.Add(clockSlack).Unix() {
		r.outcome, r.err = postdated, fmt.Errorf("its clock is about %d s ahead of the ledger's", r.offset)
	}
}

// add sends a checkpoint, and believes only a cosignature that verifies.
func (w *remote) add(ctx context.Context, c trust.Checkpoint, r request) reply {
	status, body, err := w.call(ctx, http.MethodPost, addPath, r.format())
	if err != nil {
		return reply{from: w, outcome: away, err: err}
	}
	switch status {
	case http.StatusOK:
		cosignature, ok := w.Verify(c, body)
		if !ok || cosignature.Time == 0 {
			return reply{from: w, outcome: invalid, err: errors.New("its answer has no cosignature by its key in the policy")}
		}
		return reply{from: w, outcome: cosigned, cosignature: cosignature, size: c.Size}
	case http.StatusConflict:
		// Some witnesses also give this status, with no new size, for a fork.
		size, err := strconv.ParseUint(strings.TrimSuffix(string(body), "\n"), 10, 63)
		if held := int64(size); err == nil && held > c.Size {
			return reply{from: w, outcome: ahead, size: held, err: conflict(held)}
		} else if err == nil && held != r.old {
			return reply{from: w, outcome: behind, size: held, err: conflict(held)}
		}
	}
	return reply{from: w, outcome: refused, err: fmt.Errorf("it answered %d %.200q", status, bytes.TrimSpace(body))}
}

func (w *remote) call(ctx context.Context, method, path string, sent []byte) (status int, body []byte, err error) {
	if w.URL == "" {
		return 0, nil, errors.New("the policy gives no URL for it")
	}
	call, err := http.NewRequestWithContext(ctx, method, strings.TrimRight(w.URL, "/")+path, bytes.NewReader(sent))
	if err != nil {
		return 0, nil, err
	}
	// This lets net/http send it again on a kept connection that the witness has closed.
	call.Header["Idempotency-Key"] = nil
	response, err := w.web.Do(call)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(io.LimitReader(response.Body, largestBody))
	return response.StatusCode, body, err
}
