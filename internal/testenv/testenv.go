// Package testenv tells tests what the machine offers: programs, the checkout,
// the material beside it, and whether there is time for the long form.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

// Need returns the path of a program. Without it the test is skipped, or fails
// if CI is set, so that no check drops out of CI unnoticed.
func Need(t testing.TB, program string) string {
	t.Helper()
	// Debian keeps games and Postgres's server programs off the PATH.
	postgres, _ := filepath.Glob(filepath.Join("/usr/lib/postgresql/*/bin", program))
	slices.Reverse(postgres)
	for _, name := range append([]string{program, filepath.Join("/usr/games", program)}, postgres...) {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is not installed, and CI must run every test: add it to .ci/run", program)
	}
	t.Skipf("%s is not installed", program)
	return ""
}

// Long reports whether tests run at their full counts, as under scripts/test --long.
func Long() bool { return os.Getenv("ROLLBOOK_TEST_LONG") == "1" }

// Size picks a count by [Long].
func Size(short, long int) int {
	if Long() {
		return long
	}
	return short
}

// Root returns the top folder of the checkout, also from a module nested in it.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "internal", "testenv")); err == nil {
			return dir
		}
	}
	t.Fatal("the working directory is outside the checkout")
	return ""
}

// Shared returns the place of a slash-separated path in the folder "shared"
// beside the checkout. Without it the test is skipped.
func Shared(t testing.TB, path string) string {
	t.Helper()
	place := filepath.Join(Root(t), "..", "shared", filepath.FromSlash(path))
	if _, err := os.Stat(place); err != nil {
		t.Skipf("../shared/%s is absent; it is not part of the project", path)
	}
	return place
}

// patience is long enough for a machine under heavy load.
const patience = 2 * time.Minute

// Eventually waits until a condition holds, and fails the test if it never does.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for pause := time.Millisecond; !holds(); pause = min(2*pause, 50*time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited %v in vain for: %s", patience, what)
		}
		time.Sleep(pause)
	}
}

// Check ends the test at the first error.
func Check(t testing.TB, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

// Must returns the value of a step that a test only builds on. It panics at an error.
func Must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
