//go:build faults

package faults

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"
)

// Now reads the wall clock, and adds the error that a test has given it.
func Now() time.Time {
	control := os.Getenv(Env)
	if control == "" {
		return time.Now()
	}
	text, _ := os.ReadFile(control + ".clock")
	wrong, _ := time.ParseDuration(string(text)) // no file, no error
	return time.Now().Round(0).Add(wrong)
}

// Do runs op, the operation at the point with a name, as the control file says.
func Do(name string, op func() error) error {
	control := os.Getenv(Env)
	mode := modeOf(control, name)
	switch mode {
	case "":
		return op()
	case "after", "exit-after":
		if err := op(); err != nil {
			return err
		}
	case "before", "exit-before":
	default:
		panic(fmt.Sprintf("%s: unknown mode %q", control, mode))
	}
	err := noteHit(control, name)
	if strings.HasPrefix(mode, "exit-") {
		os.Exit(ExitStatus)
	}
	return errors.Join(fmt.Errorf("%s: %w", name, ErrInjected), err)
}

func modeOf(control, name string) string {
	text, _ := os.ReadFile(control) // no file, no faults
	for line := range strings.Lines(string(text)) {
		mode, pattern, ok := strings.Cut(strings.TrimSpace(line), " ")
		if ok && regexp.MustCompile(pattern).MatchString(name) {
			return mode
		}
	}
	return ""
}

func noteHit(control, name string) error {
	hits, err := os.OpenFile(control+".hits", os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(hits, name)
	return errors.Join(err, hits.Close())
}
