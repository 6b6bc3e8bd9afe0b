package projector

import (
	"bufio"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/logtest"
	"github.com/rollbook/rollbook/ledger/tiles"
	"github.com/rollbook/rollbook/projector/localpg"
)

const victimVariable = "PROJECTOR_TEST_VICTIM"

// victim follows a log in small batches, and prints a line as it begins each.
func victim(url, dir string) int {
	batchEntries = 1
	err := testenv.Must(Open(url, "")).Follow(context.Background(), Config{
		Source: testenv.Must(tiles.Open(dir)), Interval: 5 * time.Millisecond,
		Progress: func(done, _ int64) { fmt.Println(done) },
	})
	fmt.Fprintln(os.Stderr, err)
	return 1
}

func TestKillingTheProjectorOrPostgresLosesAndDoublesNothing(t *testing.T) {
	testenv.Need(t, "initdb")
	dir := t.TempDir()
	server, err := localpg.Start(t.Context(), localpg.Config{Dir: dir, Disposable: true})
	testenv.Check(t, err)
	t.Cleanup(func() { testenv.Check(t, server.Close()) })
	d, l := openDatabase(t, server.URL()), testenv.Must(logtest.New(t.TempDir(), varied(3)))
	size := func() (n int64) {
		if d.pool.QueryRow(t.Context(), `SELECT size FROM rollbook.log`).Scan(&n) != nil {
			return -1
		}
		return n
	}

	random := rand.New(rand.NewPCG(1, 2))
	var child *exec.Cmd
	var batches *bufio.Scanner
	kills, midway := testenv.Size(16, 200), 0
	for kill := range kills {
		if child == nil {
			child = exec.CommandContext(t.Context(), os.Args[0], l.Dir)
			child.Env, child.Stderr = append(os.Environ(), victimVariable+"="+server.URL()), os.Stderr
			batches = bufio.NewScanner(testenv.Must(child.StdoutPipe()))
			testenv.Check(t, child.Start())
		}
		before := l.Checkpoint.Size
		testenv.Check(t, l.Grow(2000))
		for done := int64(0); done <= before; done, _ = strconv.ParseInt(batches.Text(), 10, 64) {
			if !batches.Scan() {
				t.Fatal("the projector gave up")
			}
		}
		time.Sleep(time.Duration(random.IntN(25_000)) * time.Microsecond) // the moment of the kill, not a wait
		if kill%4 == 3 {
			pid, _, _ := strings.Cut(string(testenv.Must(os.ReadFile(filepath.Join(dir, "data", "postmaster.pid")))), "\n")
			backends := d.lines(`SELECT pid FROM pg_stat_activity WHERE backend_type = 'client backend'`)
			for _, pid := range append(backends, pid) {
				_ = testenv.Must(os.FindProcess(testenv.Must(strconv.Atoi(strings.Trim(pid, "()"))))).Kill() // it may have ended
			}
			d.pool.Reset()
			testenv.Eventually(t, "Postgres is back", func() bool { return d.pool.Ping(t.Context()) == nil })
		} else {
			testenv.Check(t, child.Process.Kill())
			_, child = child.Wait(), nil
		}
		if size() < l.Checkpoint.Size {
			midway++
		}
	}
	testenv.Eventually(t, "the projector that outlived Postgres has caught up", func() bool { return size() == l.Checkpoint.Size })
	testenv.Check(t, child.Process.Kill())
	_ = child.Wait()
	t.Logf("%d kills, %d of them with the database behind the log, over %d entries", kills, midway, l.Checkpoint.Size)

	reference := newDatabase(t)
	reference.fill(Config{Source: configOf(l).Source})
	d.expectContents("after the kills", reference.contents())
}
