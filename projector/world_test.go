package projector

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/audit"
	"github.com/rollbook/rollbook/ledger/logtest"
	"github.com/rollbook/rollbook/ledger/tiles"
	"github.com/rollbook/rollbook/projector/localpg/pgtest"
)

// TestMain also serves as a projector that another test kills.
func TestMain(m *testing.M) {
	if url := os.Getenv(victimVariable); url != "" {
		os.Exit(victim(url, os.Args[1]))
	}
	os.Exit(m.Run())
}

// set changes a variable of the package for one test.
func set[T any](t testing.TB, variable *T, value T) {
	old := *variable
	*variable = value
	t.Cleanup(func() { *variable = old })
}

// A database is one of a test's own.
type database struct {
	*DB
	t   testing.TB
	url string
}

func newDatabase(t testing.TB) database { return openDatabase(t, pgtest.URL(t)) }

func openDatabase(t testing.TB, url string) database {
	db := testenv.Must(Open(url, ""))
	t.Cleanup(db.Close)
	return database{db, t, url}
}

func configOf(l *logtest.Log) Config {
	return Config{Source: testenv.Must(tiles.Open(l.Dir)), Trust: l.Trust}
}

func (d database) fill(c Config) audit.Report {
	d.t.Helper()
	report, err := d.Project(d.t.Context(), c)
	testenv.Check(d.t, err)
	return report
}

// lines returns a query's rows as Postgres spells them.
func (d database) lines(sql string) []string {
	d.t.Helper()
	rows, err := d.pool.Query(d.t.Context(), `SELECT q::text FROM (`+sql+`) q`)
	testenv.Check(d.t, err)
	lines, err := pgx.CollectRows(rows, pgx.RowTo[string])
	testenv.Check(d.t, err)
	return lines
}

func (d database) expect(sql, want string) {
	d.t.Helper()
	if got := strings.Join(d.lines(sql), " "); got != want {
		d.t.Errorf("%s\ngot  %s\nwant %s", sql, got, want)
	}
}

// contents returns the number of rows and a hash of them for each table.
func (d database) contents() string {
	d.t.Helper()
	names := []string{"rollbook.log", "rollbook_store.sums"}
	for _, name := range tableNames {
		names = append(names, "rollbook_store."+name)
	}
	var all strings.Builder
	for _, name := range names {
		fmt.Fprintln(&all, name, d.lines(`SELECT count(*), md5(string_agg(r::text, '' ORDER BY r::text)) FROM `+name+` r`))
	}
	return all.String()
}

func (d database) expectContents(when, want string) {
	d.t.Helper()
	if got := d.contents(); got != want {
		d.t.Fatalf("%s the tables are\n%snot\n%s", when, got, want)
	}
}

// varied has two servers, a house, tags, short ttls, games under both rules, and cheats.
func varied(seed uint64) logtest.Config {
	return logtest.Config{
		Seed: seed, Witnessed: true,
		Seal: func(k int, c *events.Command) string {
			if k%4 == 0 {
				c.House = new(events.Seat(k / 4 % 2))
			}
			if k%5 < 2 {
				c.Tags = &[2][]string{{"paid", "phone"}, {"unpaid"}}
			}
			if k%7 == 0 {
				c.Rules, c.Variant = events.RulesDice, "nardy"
			}
			c.TTL = new(int64(60 + k%2*3600))
			return []string{"club", "club.2"}[k%11%2]
		},
		Cheat: func(e *events.Entry) {
			if e.Kind == events.KindRoll && e.I%701 == 0 {
				e.Dice[0] = e.Dice[0]%6 + 1
			}
		},
	}
}
