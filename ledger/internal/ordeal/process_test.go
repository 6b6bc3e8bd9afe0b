//go:build faults && linux

package ordeal

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"syscall"
	"testing"

	"github.com/rollbook/rollbook/internal/natscluster"
	"github.com/rollbook/rollbook/internal/testenv"
)

// programs is the folder of rollbook, built with its fault points, and nats-server.
var programs string

func TestMain(m *testing.M) {
	// These tests mostly wait, so more of them than there are cores can run at once.
	_ = flag.Set("test.parallel", "8")
	if err := buildAndRun(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func buildAndRun(m *testing.M) (err error) {
	if programs, err = os.MkdirTemp("", "ordeal"); err != nil {
		return err
	}
	defer os.RemoveAll(programs) //nolint:errcheck // It is a temporary folder.
	build := exec.Command("go", "build", "-tags", "faults", "-ldflags", "-s -w", "-o", programs, "../../../cmd/rollbook", natscluster.Package)
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	m.Run()
	return nil
}

func program(name string) string { return filepath.Join(programs, name) }

// A process is a program that runs until the test ends, at the latest.
type process struct {
	t    *testing.T
	cmd  *exec.Cmd
	done chan struct{}

	mu     sync.Mutex
	output []byte // of both streams
}

func spawn(t *testing.T, env []string, path string, args ...string) *process {
	t.Helper()
	p := &process{t: t, cmd: exec.Command(path, args...), done: make(chan struct{})}
	p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = append(os.Environ(), env...), p, p
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	testenv.Check(t, p.cmd.Start())
	go func() {
		_ = p.cmd.Wait() // status tells
		close(p.done)
	}()
	t.Cleanup(func() {
		running := !p.ended()
		if p.kill(); t.Failed() && running {
			t.Logf("%s %.40q said:\n%s", filepath.Base(path), args, lastPart(p.said()))
		}
	})
	return p
}

func lastPart(text string) string { return text[max(len(text)-4000, 0):] }

func (p *process) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.output = append(p.output, data...)
	return len(data), nil
}

func (p *process) said() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return string(bytes.TrimSpace(p.output))
}

// awaitLine returns what the pattern's group matches in the output, or "" if the process ends first.
func (p *process) awaitLine(pattern string) string {
	p.t.Helper()
	line := regexp.MustCompile(`(?m)^` + pattern + `$`)
	testenv.Eventually(p.t, "the line "+pattern, func() bool { return p.ended() || line.MatchString(p.said()) })
	if match := line.FindStringSubmatch(p.said()); match != nil {
		return match[1]
	}
	return ""
}

func (p *process) ended() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// status waits for the process to end.
func (p *process) status() int {
	p.t.Helper()
	testenv.Eventually(p.t, "the end of "+p.cmd.String(), p.ended)
	return p.cmd.ProcessState.ExitCode()
}

// expect waits for the process to end with a status, having said all of some patterns.
func (p *process) expect(status int, patterns ...string) string {
	p.t.Helper()
	if got := p.status(); got != status {
		p.t.Fatalf("%v ended with status %d, not %d:\n%s", p.cmd, got, status, lastPart(p.said()))
	}
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(p.said()) {
			p.t.Fatalf("%v did not say %q:\n%s", p.cmd, pattern, lastPart(p.said()))
		}
	}
	return p.said()
}

func (p *process) signal(s os.Signal) { _ = p.cmd.Process.Signal(s) }

func (p *process) kill() {
	p.signal(syscall.SIGKILL)
	<-p.done
}
