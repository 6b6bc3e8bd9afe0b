package api

import (
	"context"

	"github.com/rollbook/rollbook/projector"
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
