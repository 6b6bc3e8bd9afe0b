package mat_test

import (
	"bytes"
	"encoding/csv"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/projector/mat"
)

func read(text string) []*mat.Game { return testenv.Must(mat.Read(strings.NewReader(text))) }

// figures are what both we and GNU Backgammon say of a transcript.
type figures struct {
	games, rolls, doubles int
	score                 [2]int64
}

func figuresOf(games []*mat.Game) figures {
	last := games[len(games)-1]
	f := figures{games: len(games), score: last.Score}
	f.score[last.Winner.V] += int64(last.Points)
	for _, g := range games {
		for _, s := range g.Steps {
			if s.IsRoll() {
				f.rolls++
			} else if s.Action == events.ActionDouble {
				f.doubles++
			}
		}
	}
	return f
}

func TestRealTranscripts(t *testing.T) {
	dir := testenv.Shared(t, "matches")
	table := csv.NewReader(bytes.NewReader(testenv.Must(os.ReadFile(filepath.Join(dir, "expected.tsv")))))
	table.Comma, table.LazyQuotes = '\t', true
	rows := testenv.Must(table.ReadAll())[1:]
	if len(rows) != 40 {
		t.Fatalf("%d transcripts", len(rows))
	}
	rollsDiffer := regexp.MustCompile(`ROLLS DIFFER in game \d+: text (\d+), gnubg (\d+)`)
	lost := map[string]int{}
	for _, row := range rows {
		name, note := row[0], row[7]
		text := string(testenv.Must(os.ReadFile(filepath.Join(dir, name))))
		games := read(text)
		for _, g := range games {
			for range g.Turns(func(int, error) { lost[name]++ }) {
				continue
			}
		}
		got := figuresOf(games)
		if row[1] == "no" {
			// GNU Backgammon cannot read it, so count its dice and its games.
			if got.rolls != len(regexp.MustCompile(` [1-6]{2}:`).FindAllString(text, -1)) || got.games != strings.Count(text, " Game ") {
				t.Errorf("%s: %+v", name, got)
			}
			continue
		}
		column := func(i int) int { return testenv.Must(strconv.Atoi(row[i])) }
		want := figures{column(2), column(3), column(4), [2]int64{int64(column(5)), int64(column(6))}}
		if m := rollsDiffer.FindStringSubmatch(note); m != nil {
			want.rolls += testenv.Must(strconv.Atoi(m[1])) - testenv.Must(strconv.Atoi(m[2]))
		}
		if strings.Contains(note, "POINTS DIFFER") || strings.Contains(note, "unfinished in gnubg") {
			want.score = got.score
		}
		if got != want {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
	// Two have an "Illegal play" record, and one a move from an empty bar.
	if want := map[string]int{"live-006.mat": 1, "live-007.mat": 1, "live-008.mat": 1}; !reflect.DeepEqual(lost, want) {
		t.Errorf("games that could not be followed: %v, want %v", lost, want)
	}
}

const sample = `; [Site "Club"]
; [EventDate "2026.03.31"]

 5 point match

 Game 1
 Zoë Takes : 0                   b:2 : 0
  1)                             31: 8/5 6/5
  2) 66: 24/18(2) 13/7(2)        21: 24/23 13/11
  3)  Doubles => 2                Takes
  4) 64: ????                     Wins 2 points

 Game 2
  : 0                            b:2 : 2
  1)  Losses 1 point
`

func TestRead(t *testing.T) {
	games := read(sample)
	want := []mat.Step{
		{Line: 8, Seat: 1, Dice: events.Dice{3, 1}, Text: "8/5 6/5"},
		{Line: 9, Seat: 0, Dice: events.Dice{6, 6}, Text: "24/18(2) 13/7(2)"},
		{Line: 9, Seat: 1, Dice: events.Dice{2, 1}, Text: "24/23 13/11"},
		{Line: 10, Seat: 0, Action: events.ActionDouble, Text: "=> 2"},
		{Line: 10, Seat: 1, Action: events.ActionTake},
		{Line: 11, Seat: 0, Dice: events.Dice{6, 4}, Text: "????"},
	}
	first, second := games[0], games[1]
	if !reflect.DeepEqual(first.Steps, want) || first.Players != [2]string{"Zoë Takes", "b:2"} || first.Site != "Club" || first.Date.YearDay() != 90 {
		t.Errorf("game 1: %+v", first)
	}
	if second.Players != [2]string{"", "b:2"} || len(second.Steps) != 0 || figuresOf(games).score != [2]int64{0, 3} {
		t.Errorf("game 2: %+v", second)
	}
}

func TestReadTakesFilesAsTheyAreSaved(t *testing.T) {
	for name, text := range map[string]string{
		"CRLF":             strings.ReplaceAll(sample, "\n", "\r\n"),
		"CR":               strings.ReplaceAll(sample, "\n", "\r"),
		"byte order mark":  "\ufeff" + sample,
		"UTF-16":           testenv.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)),
		"tabs":             strings.ReplaceAll(sample, "        ", "\t"),
		"no-break spaces":  strings.ReplaceAll(sample, "  ", "\u00a0 "),
		"collapsed spaces": regexp.MustCompile(` +`).ReplaceAllString(sample, " "),
		"a remark":         sample + "So Zoë wins 9 and doubles her stake\n",
		"no last line end": strings.TrimSpace(sample),
	} {
		if got := read(text); !reflect.DeepEqual(got, read(sample)) {
			t.Errorf("%s: %+v", name, got[0])
		}
	}
}

func TestJoinedFilesKeepTheirOwnHeaders(t *testing.T) {
	games := read(sample + "\ufeff" + strings.Replace(sample, "Club", "Other", 1) + " 1 point match\n Game 1\n")
	var sites []string
	for _, g := range games {
		sites = append(sites, g.Site)
	}
	if want := []string{"Club", "Club", "Other", "Other", ""}; !reflect.DeepEqual(sites, want) {
		t.Errorf("sites %q, want %q", sites, want)
	}
}

func TestReadRefusesWhatIsNoTranscript(t *testing.T) {
	if _, err := mat.Read(strings.NewReader(`{"format":"rollbook/v1 record"}`)); !errors.Is(err, mat.ErrNoGames) {
		t.Errorf("JSON: %v", err)
	}
	for want, text := range map[string]string{
		"UTF-16 with no byte order mark": testenv.Must(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(sample)),
		"at most 32 MiB":                 sample + strings.Repeat(" ", mat.MaxSize),
	} {
		if _, err := mat.Read(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTurnsGoOnAfterAStepThatCannotBeFollowed(t *testing.T) {
	for _, c := range []struct {
		old, changed, why string
		known             int
	}{
		{"", "", "", 4},
		{"24/18(2) 13/7(2)", "???", `given as "???"`, 2},
		{"24/18(2) 13/7(2)", "Illegal play (1;2;Wins 31: a;)", "Illegal play", 2},
		{"24/18(2) 13/7(2)", "", "has a legal move", 2},
		{"24/23 13/11", "24/23", "both of 2-1", 3},
		{" Doubles => 2 ", " Sneezes ", "neither a roll nor", 3},
	} {
		var why string
		var rolls, known int
		for turn := range read(strings.Replace(sample, c.old, c.changed, 1))[0].Turns(func(_ int, err error) { why = err.Error() }) {
			if rolls++; turn.Board != nil {
				known++
			}
		}
		if rolls != 4 || known != c.known || !strings.Contains(why, c.why) || (why == "") != (c.why == "") {
			t.Errorf("%q: %d rolls, %d in a known position, lost for %q", c.changed, rolls, known, why)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, text string) {
		games, _ := mat.Read(strings.NewReader(text))
		for _, g := range games {
			for turn := range g.Turns(func(int, error) {}) {
				if d := turn.Dice; min(d[0], d[1]) < 1 || max(d[0], d[1]) > 6 {
					t.Fatalf("dice %v", d)
				}
			}
		}
	})
}
