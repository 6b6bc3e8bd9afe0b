package api

import (
	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/backgammon"
	"github.com/rollbook/rollbook/events/game"
	"github.com/rollbook/rollbook/events/verify"
)

// A gameView is the answer of /v1/games/{id}. All of it follows from public entries.
type gameView struct {
	Game   int64  `json:"game"`
	Server string `json:"server"`
	Match  string `json:"match"`
	Number int64  `json:"number"`

	Verdict verify.Verdict `enum:"failed,withheld,open,unproven,verified" json:"verdict"`
	verify.FaultJSON
	End        events.End `json:"end,omitzero"`
	Late       bool       `doc:"The reveal came after a lapse." json:"late,omitzero"`
	Precedence string     `enum:"asserted,signed,proven"        json:"precedence"`
	JudgedBy   string     `json:"judged_by"`

	State   *gameState      `doc:"As it was before the game's first fault, if it has one." json:"state,omitzero"`
	Entries []*events.Entry `json:"entries"                                                nullable:"false"`
}

type gameState struct {
	Next   events.Kind  `doc:"The kind of entry that play goes on with; left out after the reveal." json:"next,omitzero"`
	Awaits string       `doc:"The same in words."                                                   json:"awaits"`
	N      int          `doc:"The number of the next roll."                                         json:"n"`
	Turn   *events.Seat `doc:"Whose that roll is; left out for an opening roll."                    json:"turn,omitzero"`
	Round  int64        `doc:"The drand round whose anchor is pending."                             json:"round,omitzero"`
	Last   int64        `doc:"The index of the game's newest entry."                                json:"last"`

	Board     *backgammon.Board `doc:"Checkers by seat and point, from that seat's side; 0 is off and 25 the bar." json:"board,omitzero"`
	Cube      int               `json:"cube,omitzero"`
	CubeOwner *events.Seat      `json:"cube_owner,omitzero"`
	MayDouble bool              `json:"may_double,omitzero"`

	Winner *events.Seat `json:"winner,omitzero"`
	Points int          `json:"points,omitzero"`
}

func newGameView(seal *events.Entry, r verify.Result) gameView {
	v := gameView{
		Game: seal.I, Server: seal.Seal.Server, Match: seal.Seal.Match, Number: seal.Seal.Number,
		Verdict: r.Verdict, FaultJSON: verify.NewFaultJSON(r.Fault), Precedence: r.Grade.String(),
		JudgedBy: "this server, by its own chain and policy; check the game's record to judge by yours",
	}
	if g := r.Game; g != nil {
		v.End, v.Late = g.End, g.Late
		if g.State != nil {
			v.State = newGameState(g.State)
		}
	}
	return v
}

func newGameState(g *game.Game) *gameState {
	s := &gameState{Next: g.Next(), Awaits: g.Awaits(), N: g.N(), Turn: g.OnTurn().Ptr(), Round: g.PendingRound(), Last: g.Last().I}
	if g.Seal().Rules == events.RulesBackgammon {
		s.Board, s.Cube, s.CubeOwner, s.MayDouble = new(g.Board()), g.Cube().Value(), g.Cube().Owner().Ptr(), g.MayDouble()
	}
	if result, ok := g.Result(); ok {
		s.Winner, s.Points = result.Winner.Ptr(), result.Points
	}
	return s
}
