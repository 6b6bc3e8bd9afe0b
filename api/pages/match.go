package pages

import (
	"net/http"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/projector"
)

type matchPage struct {
	projector.MatchSummary
	Rows       []row
	Transcript string // its URL; a match with no moves has none
}

func (s *site) match(r *http.Request) (page, error) {
	if s.DB == nil {
		return page{}, errNoDatabase
	}
	m, err := s.DB.Match(r.Context(), r.PathValue("server"), r.PathValue("match"))
	if err != nil {
		return page{}, err
	}
	p := matchPage{MatchSummary: m.MatchSummary}
	for _, game := range m.Games {
		p.Rows = append(p.Rows, row(game))
		if game.Rules == string(events.RulesBackgammon) {
			p.Transcript = "/v1" + matchPath(m.Server, m.Match) + "/mat"
		}
	}
	return page{template: "match", data: p}, nil
}
