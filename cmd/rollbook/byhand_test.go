package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/internal/testenv"
)

func projectText(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(testenv.Root(t), filepath.Join(path...)))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// printedProgram returns the Python program as docs/by-hand.md prints it.
func printedProgram(t *testing.T) string {
	t.Helper()
	_, program, _ := strings.Cut(projectText(t, "docs", "by-hand.md"), "```python\n")
	program, _, _ = strings.Cut(program, "```")
	return program
}

func TestDocsAndPagesShowOneProgram(t *testing.T) {
	program := printedProgram(t)
	if program != projectText(t, "api", "pages", "check.py") || strings.Count(program, "\n") > 20 {
		t.Error("docs/by-hand.md must print api/pages/check.py exactly, in at most twenty lines")
	}
}

func byHand(t *testing.T, record string) (output string, err error) {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), testenv.Need(t, "python3"), "-I", "-S", "-c", printedProgram(t), record).CombinedOutput()
	return string(out), err
}

// checkByHand requires the program to recompute every roll of an honest record.
func checkByHand(t *testing.T, path string) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	record, err := verify.ParseRecord(text)
	if err != nil {
		t.Fatal(err)
	}
	rolls := verify.Check(record, trust.Trust{}).Steps.Rolls
	if output, err := byHand(t, path); err != nil || strings.Count(output, "roll ") != rolls {
		t.Errorf("%s has %d rolls: %v\n%s", path, rolls, err, output)
	}
}

func TestByHandRecomputesHonestDice(t *testing.T) {
	always := []string{"sealed-house", "opening-ties", "live-away", "live-house", "correspondence", "backgammon-live", "last-draw-unrolled", "saved-on-windows"}
	for _, c := range conformanceCases(t) {
		folder, _, _ := strings.Cut(c.Args[1], "/")
		if c.Args[0] == "verify" && c.Exit == 0 && (testenv.Long() || slices.Contains(always, folder)) {
			checkByHand(t, filepath.Join(conformanceDir, c.Args[1]))
		}
	}
}

func TestByHandCatchesFalseDice(t *testing.T) {
	for folder, want := range map[string]string{
		"one-roll-changed":  "roll 6 is logged as [4, 2], but the seed gives [3, 2]",
		"no-rejection":      "but the seed gives",
		"live-roll-changed": "but the seed gives",
		"seed-swapped":      "does not open its commitment",
		"live-seed-swapped": "does not open its commitment",
		"withheld":          "not shown yet",
	} {
		if output, err := byHand(t, filepath.Join(conformanceDir, folder, "record.json")); err == nil || !strings.Contains(output, want) {
			t.Errorf("%s: %v\n%s", folder, err, output)
		}
	}
}
