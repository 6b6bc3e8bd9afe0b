package api

import (
	"context"
	"mime"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/projector"
	"github.com/rollbook/rollbook/projector/stats"
)

func (a *API) database() (*projector.DB, error) {
	if a.config.Database != nil {
		if db := a.config.Database(); db != nil {
			return db, nil
		}
	}
	return nil, projector.ErrUnavailable
}

type searchRequest struct {
	Server  string `query:"server"`
	Match   string `query:"match"`
	Player  string `doc:"As the log has it: a pseudonym, as a rule." query:"player"`
	Verdict string `enum:"failed,withheld,open,unproven,verified"    query:"verdict"`
	Cursor  string `doc:"The value of next on the page before."      query:"cursor"`
	Limit   int    `default:"50"                                     maximum:"1000" minimum:"1" query:"limit"`
}

func (a *API) search(ctx context.Context, in *searchRequest) (*answer[*projector.Page], error) {
	db, err := a.database()
	if err != nil {
		return nil, err
	}
	return respond(db.Search(ctx, projector.Filter(*in)))
}

type matchRequest struct {
	Server string `path:"server"`
	Match  string `path:"match"`
}

func (a *API) match(ctx context.Context, in *matchRequest) (*answer[*projector.Match], error) {
	db, err := a.database()
	if err != nil {
		return nil, err
	}
	return respond(db.Match(ctx, in.Server, in.Match))
}

type file struct {
	Type        string `header:"Content-Type"`
	Disposition string `header:"Content-Disposition"`
	Body        []byte
}

func (a *API) transcript(ctx context.Context, in *matchRequest) (*file, error) {
	db, err := a.database()
	if err != nil {
		return nil, err
	}
	text, err := through(ctx, a.matches, func() ([]byte, error) { return db.Transcript(ctx, in.Server, in.Match, a.config.Archive.Game) })
	disposition := mime.FormatMediaType("attachment", map[string]string{"filename": in.Match + ".mat"})
	return &file{"text/plain; charset=utf-8", disposition, text}, err
}

type statsRequest struct {
	By     string `doc:"Compare the cohorts of one dimension."           enum:"server,tag,house,scheme,player" query:"by"`
	Server string `query:"server"`
	Player string `doc:"As the log has it: a pseudonym, as a rule."      query:"player"`
	Since  string `doc:"Games sealed from this date or RFC 3339 time."   query:"since"`
	Until  string `doc:"Games sealed before this date or RFC 3339 time." query:"until"`
	Limit  int    `default:"100" doc:"The most cohorts to list. All are tested." maximum:"1000" minimum:"1" query:"limit"`
}

func (a *API) stats(ctx context.Context, in *statsRequest) (*answer[*stats.Report], error) {
	query := stats.Query{Server: in.Server, Player: in.Player, Most: in.Limit}
	if err := query.Parse(in.By, in.Since, in.Until); err != nil {
		return nil, events.Refusef(events.CodeInvalid, "%v", err)
	}
	db, err := a.database()
	if err != nil {
		return nil, err
	}
	return respond(db.Stats(ctx, query))
}
