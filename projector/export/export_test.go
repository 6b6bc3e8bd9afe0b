package export

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/audit"
	"github.com/rollbook/rollbook/ledger/logtest"
	"github.com/rollbook/rollbook/ledger/tiles"
)

// mixedLog has two servers, tags, a house, a failed game and open ones.
func mixedLog(t testing.TB, entries int64) *logtest.Log {
	l := testenv.Must(logtest.New(t.TempDir(), logtest.Config{
		Witnessed: true,
		Seal: func(k int, c *events.Command) string {
			if k%4 == 0 {
				c.House, c.Tags = new(events.Seat(1)), &[2][]string{{"paid", "phone"}, {}}
			}
			return []string{"club", "hall"}[k%2]
		},
		Cheat: func(e *events.Entry) {
			if e.Kind == events.KindRoll && e.Game == 1 && e.N == 5 {
				e.Dice[0] = e.Dice[0]%6 + 1
			}
		},
	}))
	if err := l.Grow(entries); err != nil {
		t.Fatal(err)
	}
	return l
}

func written(t *testing.T, l *logtest.Log, o Options) []byte {
	t.Helper()
	var file bytes.Buffer
	o.Trust = l.Trust
	if _, err := Write(t.Context(), &file, testenv.Must(tiles.Open(l.Dir)), o); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestDuckDBReadsEveryFormatAndGetsTheLogsCounts(t *testing.T) {
	duckdb, dir, l := testenv.Need(t, "duckdb"), t.TempDir(), mixedLog(t, int64(testenv.Size(6000, 3*rowGroup)))
	var rolls, pips, paid, newest int64
	report := testenv.Must(audit.New(testenv.Must(tiles.Open(l.Dir)), audit.Options{Trust: l.Trust, Entry: func(e *events.Entry, g *verify.Game) error {
		if newest = e.T; e.Kind == events.KindRoll {
			rolls, pips = rolls+1, pips+int64(10*e.Dice[0]+e.Dice[1])
			if e.Seat == events.Some[events.Seat](0) && g.Seal.House.Set {
				paid++
			}
		}
		return nil
	}}).Run(t.Context()))
	ask := func(sql string) string {
		out, err := exec.CommandContext(t.Context(), duckdb, "-list", "-noheader", "-c", "SET autoinstall_known_extensions = false; "+sql).CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %s", sql, out)
		}
		return strings.TrimSpace(string(out))
	}
	stamp := fmt.Sprintf("|%s %d %v", logtest.Origin, l.Checkpoint.Size, l.Checkpoint.Tree().Hash)

	for table, c := range map[Table]struct{ figures, want string }{
		Entries: {"count(*), count(die1), max(epoch_ms(time::timestamptz))", fmt.Sprintf("%d|%d|%d", report.Size, rolls, newest)},
		Rolls:   {"count(*), sum(10 * die1 + die2), count_if(tags = 'paid phone' AND NOT house)", fmt.Sprintf("%d|%d|%d", rolls, pips, paid)},
		Games: {
			"count(*), sum(rolls), count_if(fault = 'dice'), count_if(ending IS NULL), count_if(precedence = 'proven')",
			fmt.Sprintf("%d|%d|1|%d|%d", len(l.Games), rolls, report.Games.Open, report.Precedence.Proven),
		},
	} {
		path := func(f Format) string { return filepath.Join(dir, string(table)+"."+string(f)) }
		for format := range encoders {
			if err := os.WriteFile(path(format), written(t, l, Options{Format: format, Table: table}), 0o600); err != nil {
				t.Fatal(err)
			}
			if got := ask(fmt.Sprintf("SELECT %s, checkpoint FROM '%s' GROUP BY ALL", c.figures, path(format))); got != c.want+stamp {
				t.Errorf("%s: got %s, want %s", path(format), got, c.want+stamp)
			}
		}
		if got := ask(fmt.Sprintf("SELECT count(*) FROM (FROM '%s' EXCEPT FROM '%s')", path(Parquet), path(CSV))); got != "0" {
			t.Errorf("%s rows of %s differ between Parquet and CSV", got, table)
		}
		got := ask(fmt.Sprintf("SELECT hex(value) FROM parquet_kv_metadata('%s') WHERE key = '%s'", path(Parquet), checkpointKey))
		if got != fmt.Sprintf("%X", l.Checkpoint.Note) {
			t.Errorf("the signed checkpoint in %s is %s", path(Parquet), got)
		}
	}
}

func TestEntriesKeepTheirSpelling(t *testing.T) {
	l := mixedLog(t, 500)
	var before *events.Entry
	for line := range bytes.Lines(written(t, l, Options{Format: NDJSON})) {
		var row struct {
			Time  time.Time
			Entry json.RawMessage
		}
		if err := json.Unmarshal(line, &row); err != nil {
			t.Fatal(err)
		}
		e := testenv.Must(events.Parse(row.Entry))
		if fault := e.Follows(before); fault != nil || row.Time.UnixMilli() != e.T {
			t.Fatalf("%s: %v", line, fault)
		}
		before = e
	}
	if before.I != l.Checkpoint.Size-1 {
		t.Errorf("the last entry is %d", before.I)
	}
}

func records(t *testing.T, l *logtest.Log, table Table, f Filter) (header []string, rows [][]string) {
	all := testenv.Must(csv.NewReader(bytes.NewReader(written(t, l, Options{Format: CSV, Table: table, Filter: f}))).ReadAll())
	return all[0], all[1:]
}

func TestCSVHasTheManualsColumnsAndNoFormula(t *testing.T) {
	l := mixedLog(t, 3000)
	manual := string(testenv.Must(os.ReadFile(filepath.Join(testenv.Root(t), "docs", "analysts.md"))))
	for table := range layouts {
		header, rows := records(t, l, table, Filter{})
		if !strings.Contains(manual, " | `"+strings.Join(header[:len(header)-2], "`, `")+"`, ") {
			t.Errorf("the manual does not list %v", header)
		}
		for _, cell := range slices.Concat(rows...) {
			if strings.IndexAny(cell, "=+-@\t\r") == 0 {
				t.Fatalf("%s has the cell %q", table, cell)
			}
		}
	}
}

func TestFiltersChooseWholeGames(t *testing.T) {
	l := mixedLog(t, 4000)
	_, games := records(t, l, Games, Filter{})
	_, entries := records(t, l, Entries, Filter{})
	middle := games[len(games)/2]
	at := testenv.Must(time.Parse(time.RFC3339, middle[1]))
	for f, takes := range map[Filter]func(game []string) bool{
		{Server: "hall"}:    func(g []string) bool { return g[2] == "hall" },
		{Match: "m3"}:       func(g []string) bool { return g[3] == "m3" },
		{Player: middle[6]}: func(g []string) bool { return slices.Contains(g[5:7], middle[6]) },
		{Since: at}:         func(g []string) bool { return g[1] >= middle[1] },
		{Until: at}:         func(g []string) bool { return g[1] < middle[1] },
	} {
		want := slices.DeleteFunc(slices.Clone(entries), func(e []string) bool {
			return !slices.ContainsFunc(games, func(g []string) bool { return g[0] == e[3] && takes(g) })
		})
		if _, got := records(t, l, Entries, f); len(got) == 0 || !slices.EqualFunc(got, want, slices.Equal) {
			t.Errorf("%+v: %d entries, not %d", f, len(got), len(want))
		}
	}
}

func TestAGameHasTheGradeThatALaterWitnessGivesIt(t *testing.T) {
	l := logtest.Build(t, logtest.Config{Games: 1})
	l.Trust.Policy = testenv.Must(trust.ParsePolicy(fmt.Appendf(nil, "log %s\nwitness w %s\nquorum w\n", l.Genesis.Genesis.Key, l.Witness.Key())))
	early := l.Checkpoint.With(l.Witness.Cosign(l.Checkpoint, logtest.Start/1000))
	if err := l.Append(&events.Entry{Kind: events.KindWitness, Checkpoint: early.Note}); err != nil {
		t.Fatal(err)
	}
	if _, games := records(t, l, Games, Filter{}); !slices.Contains(games[0], "proven") {
		t.Error(games)
	}
}

type fullDisk struct{}

var errFull = errors.New("no space left")

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func TestAFailedWriteIsAnError(t *testing.T) {
	source := testenv.Must(tiles.Open(mixedLog(t, 50).Dir))
	for _, format := range []Format{NDJSON, CSV, Parquet, Mat} {
		if _, err := Write(t.Context(), fullDisk{}, source, Options{Format: format, Filter: Filter{Match: "m1"}}); !errors.Is(err, errFull) {
			t.Errorf("%s: %v", format, err)
		}
	}
}

func BenchmarkWrite(b *testing.B) {
	l := logtest.Build(b, logtest.Config{Entries: 300_000, AtOnce: 1024, Schemes: []events.Scheme{events.SchemeSealed}})
	for _, table := range []Table{Entries, Rolls, Games} {
		for _, format := range []Format{NDJSON, CSV, Parquet} {
			b.Run(string(table)+"."+string(format), func(b *testing.B) {
				for b.Loop() {
					testenv.Must(Write(b.Context(), io.Discard, testenv.Must(tiles.Open(l.Dir)), Options{Format: format, Table: table}))
				}
				b.ReportMetric(float64(l.Checkpoint.Size)*float64(b.N)/b.Elapsed().Seconds(), "entries/s")
			})
		}
	}
}
