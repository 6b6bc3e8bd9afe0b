package api

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/rollbook/rollbook/events"
)

const eventStreamType = "text/event-stream"

const (
	// heartbeat keeps proxies from closing a quiet feed, and finds readers that are gone.
	heartbeat = 10 * time.Second
	// logBatch is how many entries a feed of the log reads and sends at once: one bundle.
	logBatch = 256
	// logPause is how long such a feed lets entries gather once it has caught up,
	// so that its cost does not grow with the number of blocks.
	logPause = 20 * time.Millisecond
)

// A feed is a cursor into the archive. Nothing is pushed to it and nothing queues
// up for it, so a slow reader costs the ledger nothing and misses nothing.
type feed struct {
	after int64 // the index of the last entry sent
	// wait blocks until there is an entry past after, and read returns some of those.
	wait func(ctx context.Context, after int64) error
	read func(ctx context.Context, after int64) ([]*events.Entry, error)
	// ends reports whether nothing can follow an entry.
	ends func(*events.Entry) bool
	gate gate // for read
}

type logFeedRequest struct {
	From   int64 `doc:"The index of the first entry." maximum:"9007199254740991"                        minimum:"0"            query:"from"`
	LastID int64 `default:"-1"                        doc:"Resume after this index, whatever from says." header:"Last-Event-ID" maximum:"9007199254740991" minimum:"-1"`
}

func (a *API) followLog(_ context.Context, in *logFeedRequest) (*huma.StreamResponse, error) {
	archive := a.config.Archive
	f := &feed{
		gate:  a.reading,
		after: in.From - 1,
		wait: func(ctx context.Context, after int64) error {
			if archive.Size() < after+logBatch {
				time.Sleep(logPause)
			}
			return archive.Wait(ctx, after+2)
		},
		read: func(ctx context.Context, after int64) ([]*events.Entry, error) {
			return archive.Entries(ctx, after+1, logBatch-int((after+1)%logBatch))
		},
		ends: func(*events.Entry) bool { return false },
	}
	if in.LastID >= 0 {
		f.after = in.LastID
	}
	return a.stream(f, &a.feeds, &a.logFeeds)
}

type gameFeedRequest struct {
	ID     int64 `doc:"The i of the game's seal." minimum:"0"                                         path:"id"`
	After  int64 `default:"-1"                    doc:"Start after this index."                       minimum:"-1"           query:"after"`
	LastID int64 `default:"-1"                    doc:"Resume after this index, whatever after says." header:"Last-Event-ID" minimum:"-1"`
}

func (a *API) followGame(ctx context.Context, in *gameFeedRequest) (*huma.StreamResponse, error) {
	archive := a.config.Archive
	f := &feed{
		gate:  a.reading,
		after: in.After,
		wait:  func(ctx context.Context, after int64) error { return archive.WaitGame(ctx, in.ID, after) },
		read: func(ctx context.Context, after int64) ([]*events.Entry, error) {
			return archive.GameAfter(ctx, in.ID, after)
		},
		ends: func(e *events.Entry) bool { return e.Kind == events.KindReveal },
	}
	if in.LastID >= 0 {
		f.after = in.LastID
	}
	end, err := a.endOf(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	if end != 0 && end <= f.after {
		// This status is how an EventSource is told not to come back.
		return &huma.StreamResponse{Body: func(c huma.Context) { c.SetStatus(http.StatusNoContent) }}, nil
	}
	return a.stream(f, &a.feeds)
}

// stream serves a feed, if each of the budgets has a place for it.
func (a *API) stream(f *feed, budgets ...*budget) (*huma.StreamResponse, error) {
	release := func(taken []*budget) {
		for _, b := range taken {
			b.give(1)
		}
	}
	for i, b := range budgets {
		if !b.take(1) {
			release(budgets[:i])
			return nil, events.Refusef(events.CodeOverloaded, "%d such feeds are open, which is the limit; try again, or follow a mirror", b.most)
		}
	}
	return &huma.StreamResponse{Body: func(c huma.Context) {
		defer release(budgets)
		r, w := humago.Unwrap(c)
		w.Header().Set("Content-Type", eventStreamType)
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Accel-Buffering", "no") // or nginx holds events back
		if r.Method != http.MethodHead {
			ctx, cancel := a.untilStop(r.Context())
			defer cancel()
			f.serve(ctx, w)
		}
	}}, nil
}

// serve sends events until the feed ends or anything fails. The reader resumes either way.
func (f *feed) serve(ctx context.Context, w http.ResponseWriter) {
	control := http.NewResponseController(w)
	send := func(text []byte) bool {
		_ = control.SetWriteDeadline(time.Now().Add(writeTimeout)) // where it is not supported, the server's holds
		_, err := w.Write(text)
		return err == nil && control.Flush() == nil
	}
	for open := send([]byte("retry: 1000\n\n")); open && ctx.Err() == nil; {
		text, ended, err := f.next(ctx)
		open = err == nil && send(text) && !ended
	}
}

// next returns the next events, or a comment if there are none for a heartbeat.
func (f *feed) next(ctx context.Context) (text []byte, ended bool, err error) {
	waiting, cancel := context.WithTimeout(ctx, heartbeat)
	defer cancel()
	if err := f.wait(waiting, f.after); errors.Is(err, context.DeadlineExceeded) {
		return []byte(":\n\n"), false, nil
	} else if err != nil {
		return nil, false, err
	}
	entries, err := through(ctx, f.gate, func() ([]*events.Entry, error) { return f.read(ctx, f.after) })
	for _, e := range entries {
		text = strconv.AppendInt(append(text, "id: "...), e.I, 10)
		text = append(append(append(text, "\ndata: "...), e.Raw...), "\n\n"...)
		f.after, ended = e.I, f.ends(e)
	}
	return text, ended || len(entries) == 0, err
}
