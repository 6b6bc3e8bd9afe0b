package api

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/verify"
)

func (a *API) genesis(context.Context, *struct{}) (*answer[*events.Entry], error) {
	return respond(a.config.Archive.Genesis(), nil)
}

// wait runs until for as long as a request asks. Running out of that time is no error.
func (a *API) wait(ctx context.Context, text string, until func(context.Context) error) error {
	if text == "" {
		return nil
	}
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	patience, err := time.ParseDuration(text)
	if err != nil || patience < 0 {
		return events.Refusef(events.CodeInvalid, "query.wait: expected a time such as 15s or 500ms")
	}
	waiting, cancel := a.untilStop(ctx)
	defer cancel()
	waiting, cancel = context.WithTimeout(waiting, min(patience, MaxWait))
	defer cancel()
	if err := until(waiting); waiting.Err() == nil {
		return err
	}
	return ctx.Err()
}

type entriesRequest struct {
	From  int64  `doc:"The index of the first entry."                        maximum:"9007199254740991" minimum:"0" query:"from"`
	Limit int    `default:"1000"                                             maximum:"1000"             minimum:"1" query:"limit"`
	Wait  string `doc:"How long to wait for that entry, up to 30 seconds." example:"15s"              query:"wait"`
}

type entryPage struct {
	Size    int64           `doc:"How many entries the log has." json:"size"`
	Entries []*events.Entry `json:"entries"                      nullable:"false"`
}

func (a *API) entries(ctx context.Context, in *entriesRequest) (*answer[entryPage], error) {
	archive := a.config.Archive
	if err := a.wait(ctx, in.Wait, func(ctx context.Context) error { return archive.Wait(ctx, in.From+1) }); err != nil {
		return nil, err
	}
	entries, err := through(ctx, a.reading, func() ([]*events.Entry, error) { return archive.Entries(ctx, in.From, in.Limit) })
	return respond(entryPage{archive.Size(), orEmpty(entries)}, err)
}

type gameRequest struct {
	ID    int64  `doc:"The i of the game's seal."                              minimum:"0"                                 path:"id"`
	After int64  `default:"-1"                                                 doc:"Give only the entries past this index." minimum:"-1" query:"after"`
	Wait  string `doc:"How long to wait for such an entry, up to 30 seconds." example:"15s"                               query:"wait"`
}

func (a *API) game(ctx context.Context, in *gameRequest) (*answer[*gameView], error) {
	archive := a.config.Archive
	err := a.wait(ctx, in.Wait, func(ctx context.Context) error {
		if end, err := a.endOf(ctx, in.ID); err != nil || end != 0 {
			return err
		}
		return archive.WaitGame(ctx, in.ID, in.After)
	})
	if err != nil {
		return nil, err
	}
	view, last, err := a.judged(ctx, in.ID)
	if err == nil && in.After < last {
		view.Entries, err = through(ctx, a.reading, func() ([]*events.Entry, error) { return archive.GameAfter(ctx, in.ID, in.After) })
		// The game may have gone on since it was judged.
		view.Entries = slices.DeleteFunc(view.Entries, func(e *events.Entry) bool { return e.I > last })
	}
	view.Entries = orEmpty(view.Entries)
	return respond(&view, err)
}

// endOf returns the index of a game's reveal, or 0 if it has none.
func (a *API) endOf(ctx context.Context, id int64) (int64, error) {
	return through(ctx, a.reading, func() (int64, error) {
		last, _, err := a.config.Archive.Last(ctx, id)
		if err != nil || last.Kind != events.KindReveal {
			return 0, err
		}
		return last.I, nil
	})
}

// orEmpty keeps a list from being spelled as null.
func orEmpty(entries []*events.Entry) []*events.Entry {
	if entries == nil {
		return []*events.Entry{}
	}
	return entries
}

type recordRequest struct {
	ID int64 `doc:"The i of the game's seal." minimum:"0" path:"id"`
}

func (a *API) record(ctx context.Context, in *recordRequest) (*answer[*verify.Record], error) {
	return respond(through(ctx, a.cutting, func() (*verify.Record, error) { return a.config.Archive.Record(ctx, in.ID) }))
}
