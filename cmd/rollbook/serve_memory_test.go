package main

import (
	"fmt"
	"io"
	"net"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rollbook/rollbook/api"
	"github.com/rollbook/rollbook/internal/testenv"
)

// peakMemory returns the most that the process has had in memory, in MiB.
func (l *realLedger) peakMemory() (mib int) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", l.process.Process.Pid))
	l.check(err)
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	_, err = fmt.Sscan(peak, &mib)
	l.check(err)
	return mib >> 10
}

func TestServeBearsAbuseInBoundedMemory(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the peak of a process's memory is read from /proc")
	}
	t.Parallel()
	l := newRealLedger(t)
	l.serve()
	rude, polite := l.run("token", "add", "rude", "--data", l.data), l.run("token", "add", "polite", "--data", l.data)
	game := l.publish(polite, exampleSeal).I
	idle := l.peakMemory()

	feeds := testenv.Size(2000, 9000)
	for i := range feeds {
		path := fmt.Sprintf("/v1/games/%d/events", game)
		if i%10 == 0 {
			path = "/v1/events"
		}
		_, err := l.dial("GET %s HTTP/1.1\r\nHost: x\r\n\r\n", path).Read(make([]byte, 1))
		l.check(err)
	}
	withFeeds := l.peakMemory()

	var senders sync.WaitGroup
	for _, body := range []string{
		strings.Repeat("[", 1000),
		strings.Repeat("[", api.MaxBody),
		strings.Repeat(`{"play":`, api.MaxBody/8),
		`{"kind":"seal","options":[` + strings.Repeat(`"",`, api.MaxBody/3-20) + `""]}`,
		`{"kind":"seal","tags":[[` + strings.Repeat(`"",`, api.MaxBody/3-20) + `""],[]]}`,
		strings.Repeat(" ", 4*api.MaxBody),
	} {
		for range testenv.Size(8, 100) {
			senders.Go(func() {
				if status, answer := l.call("/v1/events", rude, body); !slices.Contains([]int{0, 400, 413, 429, 503}, status) {
					t.Errorf("%.30s…: %d %.200s", body, status, answer)
				}
			})
		}
	}
	senders.Wait()
	withJunk := l.peakMemory()

	almost := strings.Repeat(" ", api.MaxBody-1)
	for range testenv.Size(300, 1000) {
		conn := l.dial("POST /v1/events HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n", rude, api.MaxBody)
		_, _ = io.WriteString(conn, almost) // it may have been refused meanwhile
	}
	withSlow := l.peakMemory()

	long := l.publish(polite, `{"kind":"seal","match":"long","number":1,"players":["a","b"],"rules":"dice","house":1}`).I
	l.publish(polite, `{"kind":"contribution","game":%d,"n":1,"seat":0,"value":"00"}`, long)
	for n := 1; n <= 1000; n += 100 {
		var rolls []string
		for k := range 100 {
			rolls = append(rolls, fmt.Sprintf(`{"kind":"roll","game":%d,"n":%d}`, long, n+k))
		}
		l.publish(polite, "[%s]", strings.Join(rolls, ","))
	}
	var readers []net.Conn
	for range testenv.Size(10, 400) {
		for _, path := range []string{"/v1/games/%d", "/v1/games/%d/record", "/v1/games/%d/events", "/games/%d", "/v1/entries?from=%d"} {
			readers = append(readers, l.dial("GET "+path+" HTTP/1.1\r\nHost: x\r\n\r\n", long))
		}
	}
	for _, conn := range readers {
		_, err := conn.Read(make([]byte, 1))
		l.check(err)
	}
	headless := l.dial("POST /v1/events HTTP/1.1\r\n")
	l.publish(polite, `{"kind":"reveal","game":%d,"end":"abort"}`, game)

	peak := l.peakMemory()
	t.Logf("peak MiB: %d idle, %d with %d feeds, %d after oversized and nested bodies, %d with slow senders, %d with readers who do not read",
		idle, withFeeds, feeds, withJunk, withSlow, peak)
	// The limits allow 64 MiB to the rude server, 128 MiB to readers and some 40 KiB
	// to a connection, and the collector lets the heap grow to twice what is in use.
	if most := 2 * (64 + 128 + (feeds+len(readers))*40>>10); peak-idle > most && !raceDetector() {
		t.Errorf("memory grew by more than %d MiB", most)
	}
	if testenv.Long() {
		l.check(headless.SetReadDeadline(time.Now().Add(time.Minute)))
		if _, err := io.ReadAll(headless); err != nil {
			t.Errorf("a header that never ends is not cut off: %v", err)
		}
	}
}

// raceDetector reports whether this binary has it, and so several times the memory.
func raceDetector() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

func (l *realLedger) dial(format string, args ...any) net.Conn {
	l.t.Helper()
	conn, err := net.Dial("tcp", strings.TrimPrefix(l.url, "http://"))
	l.check(err)
	l.t.Cleanup(func() { conn.Close() })
	_, err = fmt.Fprintf(conn, format, args...)
	l.check(err)
	return conn
}
