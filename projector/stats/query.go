package stats

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/rollbook/rollbook/events"
)

// A Dimension is a way to sort seats into cohorts.
type Dimension string

// The dimensions that a [Query] may ask for.
const (
	ByServer Dimension = "server"
	ByTag    Dimension = "tag"
	ByHouse  Dimension = "house" // the cohorts [House] and [Human]
	ByScheme Dimension = "scheme"
	ByPlayer Dimension = "player"
)

// Opponents is the dimension of the cohort that played against [Query.Player].
const Opponents Dimension = "opponents"

// Dimensions lists those that a [Query] may ask for.
var Dimensions = []Dimension{ByServer, ByTag, ByHouse, ByScheme, ByPlayer}

// The names of the cohorts [ByHouse].
const (
	House = "house"
	Human = "human"
)

// ParseDimension checks a user's choice of [Query.By], which may be empty.
func ParseDimension(text string) (Dimension, error) {
	if text != "" && !slices.Contains(Dimensions, Dimension(text)) {
		return "", fmt.Errorf("cannot compare by %.40q: choose server, tag, house, scheme or player", text)
	}
	return Dimension(text), nil
}

// A Query says which games a report covers, and what it compares.
// The zero Query covers all, and compares by every dimension but the player.
type Query struct {
	By     Dimension
	Player string // only this player's seat, with their opponents as a cohort
	Server string

	// A game counts if it was sealed at or after Since, and before Until. A zero time is no limit.
	Since, Until time.Time

	// Most limits the cohorts that a report lists, unless it is 0. All are tested.
	Most int
}

// Parse sets By, Since and Until from a user's text, any of which may be empty.
func (q *Query) Parse(by, since, until string) (err error) {
	if q.By, err = ParseDimension(by); err != nil {
		return err
	}
	if q.Since, err = ParseTime(since); err != nil {
		return fmt.Errorf("since: %w", err)
	}
	if q.Until, err = ParseTime(until); err != nil {
		return fmt.Errorf("until: %w", err)
	}
	if until != "" && !q.Since.Before(q.Until) {
		return fmt.Errorf("since (%s) must be before until (%s); a day stands for its start", since, until)
	}
	return nil
}

// Covers reports whether a game that was sealed at a time, in Unix milliseconds, counts.
func (q *Query) Covers(sealed int64) bool {
	t := time.UnixMilli(sealed)
	return (q.Since.IsZero() || !t.Before(q.Since)) && (q.Until.IsZero() || t.Before(q.Until))
}

// NeedsPlayers reports whether [Labels.Players] makes a difference. If not,
// tallies of games with different players may be merged beforehand.
func (q *Query) NeedsPlayers() bool { return q.By == ByPlayer || q.Player != "" }

// ParseTime reads a limit of a [Query]: a day in UTC, an RFC 3339 time, or Unix
// milliseconds as in an entry. Empty text gives the zero time.
func ParseTime(text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if t, err := time.Parse(layout, text); err == nil {
			return t, nil
		}
	}
	// A smaller number is more likely a year, a date or seconds than a time in 1970.
	const leastMillis = 1e11
	if ms, err := strconv.ParseInt(text, 10, 64); err == nil && ms >= leastMillis && ms <= events.MaxInt {
		return time.UnixMilli(ms).UTC(), nil
	}
	return time.Time{}, fmt.Errorf("%.40q is not a time: write 2026-03-31, 2026-03-31T18:00:00Z or Unix milliseconds", text)
}

// Labels are all that puts a game's seats into cohorts. An empty one puts them in none.
type Labels struct {
	Server  string
	Scheme  events.Scheme
	House   events.Opt[events.Seat]
	Tags    [2][]string
	Players [2]string
}

// LabelsOf returns the labels of a sealed game.
func LabelsOf(s *events.Seal) Labels {
	return Labels{Server: s.Server, Scheme: s.Scheme, House: s.House, Tags: s.Tags, Players: s.Players}
}

// names returns the cohorts of a seat in one dimension.
func (l *Labels) names(by Dimension, seat events.Seat) []string {
	switch by {
	case ByServer:
		return []string{l.Server}
	case ByScheme:
		return []string{string(l.Scheme)}
	case ByTag:
		return l.Tags[seat]
	case ByPlayer:
		return l.Players[seat : seat+1]
	case ByHouse:
		switch {
		case l.Scheme == "": // a match file, which does not say who is a bot
			return nil
		case l.House == events.Some(seat):
			return []string{House}
		}
		return []string{Human}
	default:
		return nil
	}
}
