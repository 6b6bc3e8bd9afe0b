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
	entries, err := archive.Entries(ctx, in.From, in.Limit)
	return respond(entryPage{archive.Size(), past(entries, -1)}, err)
}

type gameRequest struct {
	ID    int64  `doc:"The i of the game's seal."                              minimum:"0"                                 path:"id"`
	After int64  `default:"-1"                                                 doc:"Give only the entries past this index." minimum:"-1" query:"after"`
	Wait  string `doc:"How long to wait for such an entry, up to 30 seconds." example:"15s"                               query:"wait"`
}

func (a *API) game(ctx context.Context, in *gameRequest) (*answer[*gameView], error) {
	archive := a.config.Archive
	entries, err := archive.Game(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	newest := *entries[len(entries)-1]
	err = a.wait(ctx, in.Wait, func(waiting context.Context) (err error) {
		if newest.I > in.After || newest.Kind == events.KindReveal {
			return nil
		}
		entries = nil // a reader who waits holds no memory
		return archive.WaitGame(waiting, in.ID, in.After)
	})
	if err == nil && entries == nil {
		entries, err = archive.Game(ctx, in.ID)
	}
	if err != nil {
		return nil, err
	}
	result, err := a.verdict(ctx, entries)
	if err != nil {
		return nil, err
	}
	return respond(newGameView(entries[0], result, past(entries, in.After)), nil)
}

// past returns the entries whose index is above after.
func past(entries []*events.Entry, after int64) []*events.Entry {
	if first := slices.IndexFunc(entries, func(e *events.Entry) bool { return e.I > after }); first >= 0 {
		return entries[first:]
	}
	return []*events.Entry{}
}

// verdict judges a game. Where witnesses count, that of a finished game is its record's.
func (a *API) verdict(ctx context.Context, entries []*events.Entry) (result verify.Result, err error) {
	judge := func() verify.Result { return a.judge.Game(entries) }
	if a.config.Trust.Policy.NeedsWitnesses() && entries[len(entries)-1].Kind == events.KindReveal {
		// Where no checkpoint can be had, the record lags, and the entries alone say more.
		if record, err := a.config.Archive.Record(ctx, entries[0].I); err == nil && len(record.Entries) == len(entries) {
			judge = func() verify.Result { return verify.Check(record, a.config.Trust) }
		}
	}
	select {
	case a.judging <- struct{}{}:
		defer func() { <-a.judging }()
		return judge(), nil
	case <-ctx.Done():
		return result, ctx.Err()
	}
}

type recordRequest struct {
	ID int64 `doc:"The i of the game's seal." minimum:"0" path:"id"`
}

func (a *API) record(ctx context.Context, in *recordRequest) (*answer[*verify.Record], error) {
	return respond(a.config.Archive.Record(ctx, in.ID))
}
