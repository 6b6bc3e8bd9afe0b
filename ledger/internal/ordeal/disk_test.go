//go:build faults && linux

package ordeal

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/internal/testenv"
)

const diskSize = 64 << 20

var pageSize = int64(os.Getpagesize()) // a block of tmpfs

// smallDisk returns a folder, and whether it is a file system of diskSize.
func smallDisk(t *testing.T) (folder string, mounted bool) {
	folder = t.TempDir()
	if err := syscall.Mount("tmpfs", folder, "tmpfs", 0, "size=64m"); err != nil {
		t.Logf("no tmpfs can be mounted (%v), so fault points stand in for a full disk", err)
		return folder, false
	}
	t.Cleanup(func() { testenv.Check(t, syscall.Unmount(folder, syscall.MNT_DETACH)) })
	return folder, true
}

// fillDisk leaves some bytes free, and returns the file that has the others.
func fillDisk(t *testing.T, folder string, free int64) string {
	filler, err := os.Create(filepath.Join(folder, "filler"))
	testenv.Check(t, err)
	defer filler.Close()
	// The ledger writes meanwhile, so it takes half of what is left at a time.
	for size := int64(0); ; {
		var disk syscall.Statfs_t
		testenv.Check(t, syscall.Statfs(folder, &disk))
		more := int64(disk.Bavail)*pageSize - free
		if more <= 0 {
			return filler.Name()
		}
		more = (more + 1) / 2
		if err := syscall.Fallocate(int(filler.Fd()), 0, size, more); !errors.Is(err, syscall.ENOSPC) {
			testenv.Check(t, err)
			size += more
		}
	}
}

func TestAFullDiskIsUnavailableUntilThereIsRoom(t *testing.T) {
	t.Parallel()
	for name, free := range map[string]int64{"nearly": diskSize / 16, "to the last byte": 0} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			disk, mounted := smallDisk(t)
			w, l := newWorld(t, disk)
			fill := func() (makeRoom func()) {
				if !mounted {
					l.inject("", "before disk.space|stream.publish|^write ")
					return func() { l.inject("", "") }
				}
				filler := fillDisk(t, disk, free)
				return func() { remove(t, filler) }
			}
			l.start()
			game := l.open(events.SchemeLive, "")
			stop := w.play(steady)
			// NATS is stopped only if it writes before the ledger has seen that the disk is full.
			k, revivals, wanted := 0, 0, mounted && free == 0
			for ; k < testenv.Size(2, 10) || wanted && revivals == 0 && k < 50; k++ {
				w.awaitPlay()
				earlier := len(l.said())
				makeRoom := fill()
				l.awaitReadiness(`"unavailable".*disk is nearly full`)
				w.rollbook("ready", *l.url.Load()).expect(1, "disk is nearly full")
				roll := rolls(events.SchemeLive, game, 2+k, 1)
				if _, refusal := l.send(w.token, roll...); refusal == nil || refusal.Code != events.CodeUnavailable {
					t.Fatalf("a command on a full disk got %v", refusal)
				}
				if w.noteCheckpoint(l).Size == 0 {
					t.Error("the log cannot be read on a full disk")
				}
				if k%4 == 1 {
					// A start on a full disk may fail, but must do no harm.
					l.crash()
					if !l.tryStart() {
						l.expect(2, "no space left|injected fault")
					}
				}
				if makeRoom(); l.ended() && k%4 == 1 {
					l.start()
				}
				l.awaitReadiness(`"status":"ready"`)
				if l.log(roll...); k%4 != 1 {
					revivals += strings.Count(l.said()[earlier:], "restarted the embedded NATS")
				}
			}
			w.awaitPlay()
			stop()
			if t.Logf("the disk was full %d times, and NATS was restarted in place %d times", k, revivals); wanted && revivals == 0 {
				t.Error("no write of NATS ever failed")
			}
			w.check()
		})
	}
}
