package mat_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/projector/mat"
)

func (m *match) transcript() string {
	var text strings.Builder
	testenv.Must(0, mat.Write(&text, m.games))
	return text.String()
}

// shown reports whether a game got as far as a roll that a transcript has.
func shown(game []*events.Entry) bool {
	return slices.ContainsFunc(game, func(e *events.Entry) bool {
		return e.Kind == events.KindRoll && (e.Seat.Set || !e.Dice.Double() && !game[0].Seal.Has(events.OptionReroll))
	})
}

// variedMatches has match and money play under every option, with games that stop at any step.
func variedMatches() (matches []*match) {
	for seed := range uint64(testenv.Size(60, 1000)) {
		length, options := []int{0, 0, 1, 3, 7}[seed%5], []events.Option(nil)
		if seed%5 == 0 {
			options = append(options, events.OptionJacoby)
		}
		if seed%3 == 0 {
			options = append(options, events.OptionReroll)
		}
		// Only a later game's score can carry the points of a game with no roll.
		if m := playMatch(seed, length, options, events.EndResign, events.EndTimeout, events.EndAbort); shown(m.games[len(m.games)-1]) {
			matches = append(matches, m)
		}
	}
	return matches
}

func TestWhatIsWrittenReadsBackAndAgrees(t *testing.T) {
	for i, m := range variedMatches() {
		games := read(m.transcript())
		got := figuresOf(games).score
		if games[len(games)-1].Players[1] != "bob" || got != m.score {
			t.Errorf("match %d: the score is %v, want %v", i, got, m.score)
		}
		for _, entries := range m.games {
			if agreement, d := mat.Compare(games, entries); shown(entries) && (d != nil || agreement.Game != entries[0].Seal.Number) {
				t.Fatalf("match %d: %v, %v\n%s", i, agreement, d, m.transcript())
			}
		}
	}
}

func TestGNUBackgammonImportsWhatIsWritten(t *testing.T) {
	gnubg, dir, matches := testenv.Need(t, "gnubg"), t.TempDir(), variedMatches()
	script := bytes.NewBufferString("set confirm new off\nset display off\nset automatic game off\n")
	for i, m := range matches {
		name := fmt.Sprintf("%d.mat", i)
		testenv.Must(0, os.WriteFile(filepath.Join(dir, name), []byte(m.transcript()), 0o600))
		// GNU Backgammon takes the Jacoby rule from its settings, not from the file.
		fmt.Fprintf(script, "set jacoby %s\n", map[bool]string{true: "on", false: "off"}[m.seal.Has(events.OptionJacoby)])
		fmt.Fprintf(script, "import mat %s\nshow score\nshow cheat\n", name) // the last only marks the end
	}
	run := exec.CommandContext(t.Context(), gnubg, "--tty", "--quiet", "--no-rc")
	run.Dir, run.Env, run.Stdin = dir, append(os.Environ(), "HOME="+dir, "LC_ALL=C"), script
	said := regexp.MustCompile(`Manipulation with dice.*`).Split(string(testenv.Must(run.CombinedOutput())), -1)
	if len(said) != len(matches)+1 {
		t.Fatalf("%d answers for %d matches:\n%s", len(said)-1, len(matches), said)
	}
	complaint := regexp.MustCompile(`(?i).*(warning|unrecogni|invalid|illegal|error|no game in|cannot|must|forbid|unknown).*`)
	for i, m := range matches {
		score := fmt.Sprintf("is: ann_0123456789abcdefgh~stuvwxyz %d, bob %d", m.score[0], m.score[1])
		got := regexp.MustCompile(`is: \S+ \d+, bob \d+`).FindAllString(said[i], -1)
		if found := complaint.FindString(said[i]); found != "" || got[len(got)-1] != score {
			t.Errorf("match %d: %q; the score %s, want %s", i, found, got[len(got)-1], score)
		}
	}
}

func TestWriteNeedsMoves(t *testing.T) {
	m := playMatch(1, 1, nil)
	m.games[0][0].Seal.Rules = events.RulesDice
	if err := mat.Write(io.Discard, m.games); !errors.Is(err, mat.ErrNoMoves) {
		t.Error(err)
	}
}

func TestWriteStopsAtAMoveThatCannotBeMade(t *testing.T) {
	m := playMatch(1, 1, nil)
	for _, e := range m.games[0] {
		if e.Kind == events.KindMove && e.N >= 9 {
			e.Play = events.NewPlay(events.Step{From: 24, To: 1})
		}
	}
	if text := m.transcript(); !strings.HasSuffix(text, ": ????\n") {
		t.Error(text)
	}
}
