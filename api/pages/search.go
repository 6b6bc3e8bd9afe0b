package pages

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/projector"
)

const gamesOnPage = 30

type searchPage struct {
	Query   string
	Verdict string // that all games must have, if any
	Game    []row  // the one whose id is the query
	Groups  []group
}

// Verdicts returns those that the reader may narrow the search to. The first is any.
func (searchPage) Verdicts() []string { return []string{"", "verified", "open", "withheld", "failed"} }

// A group is a page of the games whose match, or one of whose players, is the query.
type group struct {
	By   string // "match" or "player"; "" for all games
	Rows []row
	Next string
}

// search takes the query q for a game's id, a match, server/match and a pseudonym
// at once. The later pages of one group have by and cursor.
func (s *site) search(r *http.Request) (page, error) {
	params := r.URL.Query()
	p := searchPage{Query: strings.TrimSpace(params.Get("q")), Verdict: params.Get("verdict")}
	var err error
	if params.Get("by") == "" {
		if p.Game, err = s.gameNamed(r.Context(), p.Query); err != nil {
			return page{}, err
		}
	}
	p.Groups, err = s.groups(r.Context(), p.Query, params)
	if len(p.Game) > 0 && len(p.Groups) == 0 {
		return page{redirect: p.Game[0].Path()}, nil // also with no database
	}
	return page{template: "search", data: p}, err
}

func (s *site) gameNamed(ctx context.Context, query string) ([]row, error) {
	id, ok := gameID(strings.TrimLeft(query, "#№ "))
	if !ok {
		return nil, nil
	}
	entries, err := s.Archive.Entries(ctx, id, 1)
	if len(entries) == 0 || entries[0].Kind != events.KindSeal {
		return nil, err
	}
	return []row{rowOfSeal(entries[0])}, nil
}

// groups returns those that have games.
func (s *site) groups(ctx context.Context, query string, params url.Values) ([]group, error) {
	if s.DB == nil {
		return nil, errNoDatabase
	}
	filters := map[string]projector.Filter{"match": {Match: query}, "player": {Player: query}}
	if server, match, ok := strings.Cut(query, "/"); ok && server != "" {
		filters["match"] = projector.Filter{Server: server, Match: match}
	}
	kinds, only := []string{"match", "player"}, params.Get("by")
	if query == "" {
		kinds = []string{""}
	} else if slices.Contains(kinds, only) {
		kinds = []string{only}
	}
	var groups []group
	for _, by := range kinds {
		filter := filters[by]
		filter.Verdict, filter.Cursor, filter.Limit = params.Get("verdict"), params.Get("cursor"), gamesOnPage
		found, err := s.DB.Search(ctx, filter)
		if err != nil {
			return nil, err
		}
		g := group{By: by, Next: found.Next}
		for _, game := range found.Games {
			g.Rows = append(g.Rows, row{Game: game})
		}
		if len(g.Rows) > 0 {
			groups = append(groups, g)
		}
	}
	return groups, nil
}
