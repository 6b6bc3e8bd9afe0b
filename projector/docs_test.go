package projector

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/logtest"
	"github.com/rollbook/rollbook/projector/stats"
)

func manual(t *testing.T) string {
	return string(testenv.Must(os.ReadFile(filepath.Join(testenv.Root(t), "docs", "analysts.md"))))
}

// rigged is a log in which the house of the server "crooked" gets extra doubles,
// and the paying players of the server "greedy" get low dice.
func rigged(t *testing.T) *logtest.Log {
	seals := map[int64]*events.Seal{}
	return logtest.Build(t, logtest.Config{
		Games: 150, Schemes: []events.Scheme{events.SchemeSealed},
		Seal: func(k int, c *events.Command) string {
			c.House, c.Tags = new(events.Seat(0)), &[2][]string{{}, {[]string{"paid", "unpaid"}[k%2]}}
			if k == 0 {
				c.Length, c.Score = new(5), &[2]int64{2, 0}
			}
			return []string{"honest", "crooked", "greedy"}[k%3]
		},
		Cheat: func(e *events.Entry) {
			if e.Kind == events.KindSeal {
				seals[e.I] = e.Seal
			}
			if s := seals[e.Game]; e.Kind == events.KindRoll && e.Seat.Set && e.I%4 == 0 {
				if s.Server == "crooked" && e.Seat.V == 0 {
					e.Dice[1] = e.Dice[0]
				} else if s.Server == "greedy" && e.Seat.V == 1 && s.Tags[1][0] == "paid" {
					e.Dice = events.Dice{2, 1}
				}
			}
		},
	})
}

func TestTheManualsQueriesRunAsPrintedAndFindTheCheats(t *testing.T) {
	d := newDatabase(t)
	d.fill(configOf(rigged(t)))
	var queries []string
	for _, block := range regexp.MustCompile("(?s)```sql\n(.*?);\n```").FindAllStringSubmatch(manual(t), -1) {
		if queries = append(queries, block[1]); len(d.lines(block[1])) == 0 {
			t.Errorf("no rows from %s", block[1])
		}
	}
	if len(queries) != 7 {
		t.Fatalf("the manual has %d queries", len(queries))
	}
	hits, bar, doubles, pips := queries[0], queries[1], queries[2], queries[3]
	d.expect(`SELECT server, house FROM (`+doubles+`) q WHERE z > 3.3`, "(crooked,t)")
	d.expect(`SELECT server, tag FROM (`+pips+`) q WHERE abs(z) > 3.3`, "(greedy,paid)")
	d.expect(`SELECT game FROM (`+queries[6]+`) q`, "(1)")

	// Without their limits, the queries on positions add up to the report's figures.
	all := testenv.Must(d.Stats(t.Context(), stats.Query{})).Overall
	for id, sql := range map[stats.TestID]string{
		stats.TestHitting:        `SELECT sum(shots), round(sum(hitting) / sum(shots), 6) FROM (` + hits + `) q`,
		stats.TestEntering:       `SELECT sum(tries), round(sum(entered) / sum(tries), 6) FROM (` + bar + `) q`,
		stats.TestDoubles:        `SELECT sum(rolls), round(sum(doubles) / sum(rolls), 6) FROM (` + doubles + `) q`,
		stats.TestBearOffDoubles: `SELECT count(*), round(avg(is_double::int), 6) FROM rollbook.rolls WHERE bearing_off`,
		stats.TestPips:           `SELECT count(*), round(avg(pips), 6) FROM rollbook.rolls WHERE NOT opening`,
	} {
		r := all.Result(id)
		d.expect(strings.Replace(sql, "LIMIT 20", "", 1), fmt.Sprintf("(%d,%.6f)", r.Sample, r.Observed))
	}
}

func TestTheManualNamesEveryColumnOfEveryView(t *testing.T) {
	d, text := newDatabase(t), manual(t)
	d.fill(configOf(logtest.Build(t, logtest.Config{})))
	rows := testenv.Must(d.pool.Query(t.Context(), `SELECT table_name, column_name FROM information_schema.columns WHERE table_schema = 'rollbook'`))
	var view, column string
	tag := testenv.Must(pgx.ForEachRow(rows, []any{&view, &column}, func() error {
		line := regexp.MustCompile("(?m)^\\| `" + view + "` \\|(.*)").FindStringSubmatch(text)
		if line == nil || !strings.Contains(line[1], "`"+column+"`") && view != "match_games" {
			t.Errorf("rollbook.%s.%s is not in the manual", view, column)
		}
		return nil
	}))
	if tag.RowsAffected() == 0 {
		t.Error("there are no views")
	}
}
