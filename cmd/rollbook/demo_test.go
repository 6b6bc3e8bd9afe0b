package main

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/internal/testenv"
)

func TestDemo(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it pastes commands into sh, and sends an interrupt")
	}
	testenv.Need(t, "curl")
	t.Parallel()
	data := filepath.Join(t.TempDir(), "it's a demo")
	demo := rollbook(t, "demo", "--data", data, "--listen", "127.0.0.1:0", "--games", "4")
	demo.Stderr = t.Output()
	stdout, _ := demo.StdoutPipe()
	if err := demo.Start(); err != nil {
		t.Fatal(err)
	}
	var printed string
	for lines := bufio.NewScanner(stdout); !strings.Contains(printed, "Ctrl-C") && lines.Scan(); {
		printed += lines.Text() + "\n"
	}
	for _, want := range []string{`beacon and its witness are its own`, `live +game \d+: verified, signed`,
		`sealed +game \d+: verified`, `correspondence +game \d+: verified`, `failed \(fault: dice\)`, `Ctrl-C`} {
		if !regexp.MustCompile(want).MatchString(printed) {
			t.Fatalf("no %q in:\n%s", want, printed)
		}
	}
	pasteDemoCommands(t, printed)
	t.Run("dice by hand", func(t *testing.T) {
		for _, scheme := range events.Schemes {
			checkByHand(t, filepath.Join(data, "demo", string(scheme)+".json"))
		}
		if out, err := byHand(t, filepath.Join(data, "demo", "cheat.json")); err == nil {
			t.Errorf("the loaded roll passes:\n%s", out)
		}
	})
	if out, err := rollbook(t, "demo", "--data", data, "--listen", "127.0.0.1:0").CombinedOutput(); err == nil || strings.Count(string(out), "\n") != 1 {
		t.Errorf("a second demo in the same folder: %v\n%s", err, out)
	}

	if err := demo.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if err := demo.Wait(); err != nil {
		t.Errorf("after Ctrl-C: %v", err)
	}
	if pid, err := os.ReadFile(filepath.Join(data, "postgres", "data", "postmaster.pid")); err == nil {
		t.Errorf("Postgres still runs: %s", pid)
	}
	first := auditDemo(t, printed)

	again, err := rollbook(t, "demo", "--data", data, "--listen", "127.0.0.1:0", "--games", "10", "--exit").CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, again)
	}
	second := auditDemo(t, string(again))
	// The one open game is that of the pasted curl line.
	if games := second.Games; games.Verified < first.Games.Verified+10 || games.Open != 1 || first.Games.Open != 1 || games.Failed+games.Withheld > 0 {
		t.Errorf("after one run %+v, and after two %+v", first.Games, games)
	}
	if second.Precedence.Proven == 0 {
		t.Errorf("no game is proven: %+v", second.Precedence)
	}
}

// pasteDemoCommands does all that the demo suggests.
func pasteDemoCommands(t *testing.T, printed string) {
	for start, want := range map[string]string{
		`verify .*sealed`: "verified: game", `verify .*cheat`: "failed: game", `audit `: "verified: ", `stats `: "rolls", `curl `: `"kind":"seal"`,
	} {
		line := regexp.MustCompile(`(?m)^  (\S*rollbook )?` + start + `.*$`).FindString(printed)
		if out, _ := exec.Command("sh", "-c", line).CombinedOutput(); !strings.Contains(string(out), want) {
			t.Errorf("%s\nprints no %q:\n%s", line, want, out)
		}
	}
	urls := regexp.MustCompile(`(?m)^  (http://\S+)$`).FindAllStringSubmatch(printed, -1)
	for _, url := range urls[:2] { // the third, of the statistics, needs Postgres
		response, err := http.Get(url[1])
		if err != nil {
			t.Fatal(err)
		}
		page, _ := io.ReadAll(response.Body)
		response.Body.Close()
		if response.StatusCode != http.StatusOK || !strings.Contains(string(page), "<html") {
			t.Errorf("%s: %s", url[1], response.Status)
		}
	}
}

func auditDemo(t *testing.T, printed string) (counts verify.Counts) {
	out, err := exec.Command("sh", "-c", regexp.MustCompile(`(?m)^  \S+ audit .*$`).FindString(printed)+" --json").Output()
	if err == nil {
		err = json.Unmarshal(out, &counts)
	}
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return counts
}
