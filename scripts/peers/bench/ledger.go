//go:build unix

package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/rollbook/rollbook/api/client"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/ledger/devbeacon"
)

// A cost is what one run of a program took.
type cost struct{ seconds, memory float64 }

// watchMemory samples a process's resident bytes, until peak returns the most.
// The kernel's own figure would start from this program's, which it was forked from.
func watchMemory(p *os.Process) (peak func() float64) {
	watched, stop, result := &process.Process{Pid: int32(p.Pid)}, make(chan struct{}), make(chan uint64)
	go func() {
		for most := uint64(0); ; {
			if memory, err := watched.MemoryInfo(); err == nil {
				most = max(most, memory.RSS)
			}
			select {
			case <-stop:
				result <- most
				return
			case <-time.After(20 * time.Millisecond):
			}
		}
	}()
	return func() float64 {
		close(stop)
		return float64(<-result)
	}
}

// run runs rollbook to its end, which must be a success.
func (b *bench) run(out io.Writer, args ...string) cost {
	var complaints bytes.Buffer
	command := exec.CommandContext(b, b.binary, args...)
	command.Stdout, command.Stderr = out, &complaints
	var peak func() float64
	took := seconds(func() {
		check(command.Start())
		peak = watchMemory(command.Process)
		if err := command.Wait(); err != nil {
			panic(fmt.Sprintf("rollbook %v: %v\n%s", args, err, &complaints))
		}
	})
	return cost{took, peak()}
}

// A site is a data folder with its development beacon, and the real `rollbook serve` on it.
type site struct {
	*bench
	data, token string
	beacon      *devbeacon.Beacon
	relay       *httptest.Server
	secret      *client.Secret
	env         []string // of serve

	serving   *exec.Cmd
	peak      func() float64
	url, nats string
}

func (b *bench) newSite() *site {
	s := &site{bench: b, data: filepath.Join(b.folder(), "data"), secret: client.NewSecret()}
	s.beacon = must(devbeacon.New(*client.NewSecret(), time.Now(), time.Second, nil))
	s.relay = httptest.NewServer(s.beacon.Handler())
	b.run(nil, "init", "--data", s.data, "--origin", "bench.example/log", "--drand", s.relay.URL, "--chain", s.chain())
	var token strings.Builder
	b.run(&token, "token", "add", "bench", "--data", s.data)
	s.token = strings.TrimSpace(token.String())
	return s
}

func (s *site) chain() string { return s.beacon.Chain().Hash.String() }

// serve returns once the ledger takes commands.
func (s *site) serve(flags ...string) {
	s.serving = exec.CommandContext(s, s.binary, append([]string{"serve", "--data", s.data, "--listen", "127.0.0.1:0", "--log-level", "warn"}, flags...)...)
	s.serving.Env, s.serving.Stderr = append(os.Environ(), s.env...), os.Stderr
	lines := bufio.NewScanner(must(s.serving.StdoutPipe()))
	check(s.serving.Start())
	s.peak = watchMemory(s.serving.Process)
	for lines.Scan() {
		if url, ok := strings.CutPrefix(lines.Text(), "NATS for game servers at "); ok {
			s.nats = url
		} else if url, ok := strings.CutPrefix(lines.Text(), "listening on "); ok {
			s.url = url
			return
		}
	}
	panic("rollbook serve did not start")
}

// stop returns the ledger's peak memory.
func (s *site) stop() float64 {
	check(s.serving.Process.Signal(os.Interrupt))
	check(s.serving.Wait())
	s.serving = nil
	return s.peak()
}

func (s *site) close() {
	if s.serving != nil {
		s.stop()
	}
	s.relay.Close()
}

func (s *site) dial(url string) *client.Client {
	return must(client.Dial(s, client.Config{URLs: []string{url}, Token: s.token, Secret: s.secret}))
}

func (b *bench) get(url string) []byte {
	response, err := http.DefaultClient.Do(must(http.NewRequestWithContext(b, http.MethodGet, url, nil)))
	check(err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		panic(url + ": " + response.Status)
	}
	return must(io.ReadAll(response.Body))
}

// size returns the number of the ledger's durable entries.
func (s *site) size() int64 {
	_, rest, _ := strings.Cut(string(s.get(s.url+"/metrics")), "\nrollbook_log_size ")
	var size float64
	must(fmt.Sscan(rest, &size))
	return int64(size)
}

// published returns the size of the ledger's checkpoint.
func (s *site) published() int64 { return must(trust.Peek(s.get(s.url + "/log/checkpoint"))).Size }

// awaitCheckpoint waits for a checkpoint of some size.
func awaitCheckpoint(size int64, published func() int64) {
	for published() < size {
		time.Sleep(2 * time.Millisecond)
	}
}
