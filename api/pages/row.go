package pages

import (
	"fmt"
	"time"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/projector"
)

// A row is a game in a list. One that is made from a seal alone has no verdict.
type row projector.MatchGame

func rowOfSeal(e *events.Entry) row {
	seal := e.Seal
	g := projector.Game{
		ID: e.I, Server: seal.Server, Match: seal.Match, Number: seal.Number, Players: seal.Players[:],
		Scheme: string(seal.Scheme), Length: seal.Length, Sealed: time.UnixMilli(e.T),
	}
	if seal.Score.Set {
		g.Score = seal.Score.V[:]
	}
	if seal.House.Set {
		g.House = new(int(seal.House.V))
	}
	return row{Game: g}
}

func (r row) Path() string { return fmt.Sprint("/games/", r.ID) }

func (r row) MatchPath() string { return matchPath(r.Server, r.Match) }

func matchPath(server, match string) string { return "/matches/" + server + "/" + match }

// Standing returns the score before the game, or nothing in money play.
func (r row) Standing() string {
	if len(r.Score) != 2 {
		return ""
	}
	return fmt.Sprintf("%d–%d", r.Score[0], r.Score[1])
}

func (r row) IsHouse(seat int) bool { return r.House != nil && *r.House == seat }

func (r row) Won(seat int) bool { return r.Winner != nil && *r.Winner == seat }
