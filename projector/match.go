package projector

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/projector/mat"
)

// A Match is a row of the view rollbook.matches, and its games.
type Match struct {
	MatchSummary
	Games []MatchGame `json:"games"` // by number; at most the first [MaxLimit]
	Size  int64       `json:"size"`  // how many entries of the log the answer covers
}

// A MatchSummary is what the games of a match add up to.
type MatchSummary struct {
	Server    string   `json:"server"`
	Match     string   `json:"match"`
	Players   []string `json:"players"`          // as they sat in the first game
	Length    int      `json:"length,omitempty"` // 0 in money play
	Score     []int64  `json:"score"`            // the points that each of Players won in the games
	Winner    string   `json:"winner,omitempty"` // the player whose points reach Length
	GameCount int64    `json:"game_count"`
	// Flagged says that the seal of some game does not follow from the games before it.
	Flagged bool `json:"flagged"`
}

// A MatchGame is a game in its match.
type MatchGame struct {
	Game
	// Flagged says that the game's score, length or players are not those that the game before it left.
	Flagged bool `json:"flagged"`
}

// Match returns a match, or an error that wraps [ErrUnknownMatch].
func (db *DB) Match(ctx context.Context, server, match string) (*Match, error) {
	const which = ` WHERE server = $1 AND match = $2 `
	var m *Match
	err := db.read(ctx, func(ctx context.Context, v view) error {
		found, err := collect[MatchSummary](ctx, v, `
			SELECT server, match, ARRAY[player0, player1], coalesce(length, 0), ARRAY[score0, score1],
				coalesce(winner, ''), games, flagged
			FROM rollbook.matches`+which, nameOrNull(server), nameOrNull(match))
		if err != nil || len(found) == 0 {
			return err
		}
		m = &Match{MatchSummary: found[0], Size: v.size}
		m.Games, err = collect[MatchGame](ctx, v,
			`SELECT `+gameColumns+`, flagged FROM rollbook.match_games`+which+`ORDER BY number, game LIMIT $3`,
			server, match, MaxLimit)
		return err
	})
	if err != nil {
		return nil, err
	}
	if m == nil {
		return nil, fmt.Errorf("%w: server %.64q has no game of match %.64q", ErrUnknownMatch, server, match)
	}
	return m, nil
}

// Transcript returns a match as a .mat file. The database names its games, and
// entriesOf gives the entries of each. The error wraps [ErrInvalid] for a match
// that has no moves, or more than [MaxLimit] games.
func (db *DB) Transcript(ctx context.Context, server, match string, entriesOf func(context.Context, int64) ([]*events.Entry, error)) ([]byte, error) {
	m, err := db.Match(ctx, server, match)
	if err != nil {
		return nil, err
	}
	if m.GameCount > MaxLimit {
		return nil, invalidf("the match has %d games, more than %d; use rollbook export --format mat", m.GameCount, MaxLimit)
	}
	games := make([][]*events.Entry, len(m.Games))
	for i, g := range m.Games {
		if games[i], err = entriesOf(ctx, g.ID); err != nil {
			return nil, err
		}
	}
	var text bytes.Buffer
	if err = mat.Write(&text, games); errors.Is(err, mat.ErrNoMoves) {
		err = invalidf("%v", err)
	}
	return text.Bytes(), err
}
