package projector

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rollbook/rollbook/events"
)

// The number of games on a page.
const (
	DefaultLimit = 50
	MaxLimit     = 1000
)

// verdicts are those that a search may ask for. An audit gives no game the last.
var verdicts = []string{"verified", "failed", "withheld", "open", "unproven"}

// A Game is a row of the view rollbook.games.
type Game struct {
	ID      int64     `json:"game"`
	Server  string    `json:"server"`
	Match   string    `json:"match"`
	Number  int64     `json:"number"`
	Players []string  `json:"players"` // by seat
	House   *int      `json:"house,omitempty"`
	Scheme  string    `json:"scheme"`
	Rules   string    `json:"rules"`
	Custody string    `json:"custody"`
	Length  int       `json:"length,omitempty"` // 0 in money play
	Score   []int64   `json:"score,omitempty"`  // by seat, before this game
	Sealed  time.Time `json:"sealed_at"`
	Rolls   int64     `json:"rolls"`

	Verdict    string `json:"verdict"`
	Fault      string `json:"fault,omitempty"`
	FaultEntry int64  `json:"entry,omitempty"`
	Precedence string `json:"precedence"`

	Ended  *time.Time `json:"ended_at,omitempty"`
	End    string     `json:"end,omitempty"`
	Winner *int       `json:"winner,omitempty"`
	Points int        `json:"points,omitempty"`
	Late   bool       `json:"late,omitempty"`
}

// gameColumns are the fields of a [Game], in order.
const gameColumns = `game, server, match, number, ARRAY[player0, player1], house, scheme, rules, custody,
	coalesce(length, 0), CASE WHEN score0 IS NOT NULL THEN ARRAY[score0, score1] END, sealed_at, rolls,
	verdict, coalesce(fault, ''), coalesce(fault_entry, 0), precedence,
	ended_at, coalesce(ending, ''), winner, coalesce(points, 0), late`

// A Filter chooses games. An empty field chooses all.
type Filter struct {
	Server  string
	Match   string
	Player  string // as in the log: a pseudonym, as a rule
	Verdict string
	Cursor  string // the Next of the page before
	Limit   int    // [DefaultLimit] if 0
}

// A Page holds games, the newest first.
type Page struct {
	Games []Game `json:"games"`
	Next  string `json:"next,omitempty"` // the cursor of the next page, if there is one
	Size  int64  `json:"size"`           // how many entries of the log the answer covers
}

// Search returns a page of games. Games that are sealed meanwhile do not shift later pages.
func (db *DB) Search(ctx context.Context, f Filter) (*Page, error) {
	if f.Limit == 0 {
		f.Limit = DefaultLimit
	}
	sql, args, err := f.query()
	if err != nil {
		return nil, err
	}
	page := new(Page)
	err = db.read(ctx, func(ctx context.Context, v view) (err error) {
		page.Size = v.size
		page.Games, err = collect[Game](ctx, v, sql, args...)
		return err
	})
	if err != nil {
		return nil, err
	}
	if len(page.Games) > f.Limit {
		page.Games = page.Games[:f.Limit]
		page.Next = strconv.FormatInt(page.Games[f.Limit-1].ID, 10)
	}
	return page, nil
}

// query asks for one game more than a page holds, to learn whether another follows.
func (f Filter) query() (sql string, args []any, err error) {
	if f.Limit < 1 || f.Limit > MaxLimit {
		return "", nil, invalidf("limit is %d; expected 1 to %d", f.Limit, MaxLimit)
	}
	if f.Verdict != "" && !slices.Contains(verdicts, f.Verdict) {
		return "", nil, invalidf("verdict is %.40q; expected one of %s", f.Verdict, strings.Join(verdicts, ", "))
	}
	before := int64(events.MaxInt)
	if f.Cursor != "" {
		if before, err = strconv.ParseInt(f.Cursor, 10, 64); err != nil {
			return "", nil, invalidf("cursor is %.40q; expected the value of next on the page before", f.Cursor)
		}
	}
	args = []any{before, f.Limit + 1}
	newest := func(conditions ...string) string {
		return fmt.Sprintf(`(SELECT %s FROM rollbook.games WHERE game < $1 %s ORDER BY game DESC LIMIT $2)`,
			gameColumns, strings.Join(conditions, " "))
	}
	equals := func(column, value string) string {
		if value == "" {
			return ""
		}
		args = append(args, nameOrNull(value))
		return fmt.Sprintf("AND %s = $%d", column, len(args))
	}
	where := equals("server", f.Server) + " " + equals("match", f.Match) + " " + equals("verdict", f.Verdict)
	if f.Player == "" {
		return newest(where), args, nil
	}
	// Each seat has an index in order, so a page costs the same however many games the player has.
	return newest(where, equals("player0", f.Player)) + " UNION " + newest(where, equals("player1", f.Player)) +
		" ORDER BY game DESC LIMIT $2", args, nil
}

// nameOrNull turns text that no entry can hold, and that Postgres might refuse,
// into the value that equals nothing.
func nameOrNull(text string) *string {
	if !events.IsName(text) {
		return nil
	}
	return &text
}
