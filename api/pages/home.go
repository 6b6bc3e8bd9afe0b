package pages

import (
	"net/http"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
)

const recentGames = 12

type homePage struct {
	Genesis   *events.Genesis
	Size      int64
	Witnesses []trust.Witness
	Recent    []row
}

// home needs no database, so that it is there on a mirror and while Postgres is away.
func (s *site) home(r *http.Request) (page, error) {
	seals, err := s.Archive.Recent(r.Context(), recentGames)
	if err != nil {
		return page{}, err
	}
	p := homePage{Size: s.Archive.Size()}
	if genesis := s.Archive.Genesis(); genesis != nil {
		p.Genesis = genesis.Genesis
	}
	if s.Trust.Policy.NeedsWitnesses() {
		p.Witnesses = s.Trust.Policy.Witnesses()
	}
	for _, seal := range seals {
		p.Recent = append(p.Recent, rowOfSeal(seal))
	}
	return page{template: "home", data: p}, nil
}
