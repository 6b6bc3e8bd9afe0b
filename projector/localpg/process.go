//go:build unix

package localpg

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

const (
	// patience is how long a server gets to shut down.
	patience = 30 * time.Second
	logName  = "postgres.log"

	// leash runs a program beside a watcher that reads a pipe from this process.
	// The pipe closes when this process ends, even by kill -9, and the watcher
	// then interrupts its group, which Postgres takes as a fast shutdown.
	leash = `( (read -r _; kill -INT 0) <&5 >/dev/null 2>&1 3<&- 4<&- & ); exec "$@" 5<&-`
)

// A process is a running program of Postgres.
type process struct {
	cmd    *exec.Cmd
	leash  *os.File
	exited chan struct{}
	err    error // set before exited is closed
}

// lock waits until no process of an earlier server is left. Each inherits the
// locked file, so the lock lasts as long as the last of them.
func (c *cluster) lock(ctx context.Context) (*os.File, error) {
	f, err := os.OpenFile(c.path("lock"), os.O_RDONLY|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	for deadline := time.After(patience); ; {
		if err = syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
			return f, nil
		}
		if errors.Is(err, syscall.EWOULDBLOCK) {
			select {
			case <-time.After(pollInterval):
				continue
			case <-ctx.Done():
				err = ctx.Err()
			case <-deadline:
				err = fmt.Errorf("another Postgres is running in %s; stop the rollbook that started it", c.Dir)
			}
		}
		return nil, errors.Join(err, f.Close())
	}
}

// command returns a run as the cluster's account. It has a process group of its
// own, out of the reach of Ctrl-C, and none of this process's settings or secrets.
func (c *cluster) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = "/"
	cmd.Env = []string{"LC_ALL=C", "PATH=" + os.Getenv("PATH"), "LD_LIBRARY_PATH=" + os.Getenv("LD_LIBRARY_PATH")}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Credential: c.account}
	return cmd
}

// start runs a program on a data folder, on the leash.
func (c *cluster) start(data *folder, lock *os.File, program string, args ...string) (*process, error) {
	log, err := os.OpenFile(c.path(logName), os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	theirs, ours, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()

	args = append([]string{"-c", leash, "sh", filepath.Join(c.bin, program), "-D", data.inherited()}, args...)
	p := &process{cmd: c.command(context.Background(), "/bin/sh", args...), leash: ours, exited: make(chan struct{})}
	p.cmd.Stderr = log
	p.cmd.ExtraFiles = []*os.File{data.file, lock, theirs} // descriptors 3, 4 and 5
	if err := p.cmd.Start(); err != nil {
		return nil, errors.Join(err, ours.Close())
	}
	go func() {
		defer close(p.exited)
		err := p.cmd.Wait()
		if err == nil && program == "postgres" {
			err = errors.New("it was shut down")
		}
		if err != nil {
			p.err = fmt.Errorf("%s failed (%w): %s; see %s, or delete that folder: it is filled again from the log",
				program, err, complaint(log.Name()), log.Name())
		}
	}()
	return p, nil
}

// wait returns when the program has ended, and ends it if the context does.
func (p *process) wait(ctx context.Context) error {
	select {
	case <-p.exited:
		_ = p.leash.Close() // lets the watcher go
		return p.err
	case <-ctx.Done():
		p.stop()
		return ctx.Err()
	}
}

func (p *process) stop() {
	_ = p.leash.Close() // the watcher asks for the shutdown
	select {
	case <-p.exited:
	case <-time.After(patience):
		_ = p.cmd.Process.Kill() // it may have just ended
		<-p.exited
	}
}

// complaint returns the last error in a program's log.
func complaint(path string) string {
	text, _ := os.ReadFile(path) // without it the error is only less helpful
	found := "it gave no reason"
	for line := range bytes.Lines(text) {
		for _, level := range []string{"FATAL:", "PANIC:", "error:"} {
			if _, rest, ok := strings.Cut(string(line), level); ok {
				found = strings.TrimSpace(rest)
			}
		}
	}
	return found
}
