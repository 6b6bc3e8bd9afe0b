package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var conformanceDir = filepath.Join("..", "..", "testdata", "conformance")

type conformanceCase struct {
	Name string
	Args []string
	Exit int
	Want map[string]any
}

func conformanceCases(t *testing.T) (cases []conformanceCase) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(conformanceDir, "cases.json"))
	if err == nil {
		err = json.Unmarshal(text, &cases)
	}
	if err != nil || len(cases) == 0 {
		t.Fatalf("%d cases, %v", len(cases), err)
	}
	return cases
}

// runOnCases runs rollbook in the folder of the conformance cases.
func runOnCases(t *testing.T, stdin []byte, args ...string) (stdout []byte, stderr string, status int) {
	t.Helper()
	var errors strings.Builder
	c := rollbook(t, args...)
	c.Dir, c.Stdin, c.Stderr = conformanceDir, bytes.NewReader(stdin), &errors
	stdout, err := c.Output()
	if c.ProcessState == nil {
		t.Fatal(err)
	}
	return stdout, errors.String(), c.ProcessState.ExitCode()
}

func (c conformanceCase) check(t *testing.T, stdin []byte) {
	t.Helper()
	stdout, stderr, status := runOnCases(t, stdin, c.Args...)
	if status != c.Exit {
		t.Fatalf("exit status %d, not %d\n%s%s", status, c.Exit, stdout, stderr)
	}
	if status == int(exitUnusable) {
		if len(stdout) > 0 || strings.Count(stderr, "\n") != 1 {
			t.Errorf("expected no verdict and one line of error, got %q and %q", stdout, stderr)
		}
		return
	}
	var got any
	if err := json.Unmarshal(stdout, &got); err != nil || !conforms("", got, c.Want) {
		t.Errorf("got  %swant %v (%v)", stdout, c.Want, err)
	}
}

// conforms reports whether got has every key of want. A wanted fault lists those that will do.
func conforms(key string, got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		object, ok := got.(map[string]any)
		for key, value := range want {
			ok = ok && conforms(key, object[key], value)
		}
		return ok
	case []any:
		if key == "fault" {
			return slices.Contains(want, got)
		}
		list, ok := got.([]any)
		return ok && slices.EqualFunc(list, want, func(got, want any) bool { return conforms("", got, want) })
	default:
		return got == want
	}
}

func TestConformance(t *testing.T) {
	for _, c := range conformanceCases(t) {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			c.check(t, nil)
		})
	}
}

// Wherever a case has a sound log beside its record, the record that rollbook cuts
// from that log must be judged as the case's own is.
func TestCutRecordsConform(t *testing.T) {
	cases := conformanceCases(t)
	for _, c := range cases {
		folder, _, _ := strings.Cut(c.Args[1], "/")
		audited := slices.ContainsFunc(cases, func(a conformanceCase) bool { return a.Name == "audit "+folder })
		if c.Args[0] != "verify" || c.Want["game"] == nil || !audited {
			continue
		}
		t.Run(folder, func(t *testing.T) {
			t.Parallel()
			record, stderr, status := runOnCases(t, nil, "record", folder+"/log", fmt.Sprint(c.Want["game"]))
			if status != 0 {
				t.Fatalf("exit status %d: %s", status, stderr)
			}
			c.Args = slices.Concat([]string{"verify", "-"}, c.Args[2:])
			c.check(t, record)
		})
	}
}
