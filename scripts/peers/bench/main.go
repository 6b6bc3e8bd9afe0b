//go:build unix

// Command bench measures rollbook beside its peers in one run, on inputs made
// from a fresh seed, and prints the tables of docs/performance.md. It is run by
// scripts/bench.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"log/slog"
	"math/rand/v2"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"syscall"
	"time"

	"k8s.io/klog/v2"
)

// A bench is one run. Its methods panic on an error: no figure is better than a wrong one.
type bench struct {
	context.Context
	binary   string
	dir      string
	seed     uint64
	duration time.Duration
	entries  int64
	repeats  int
}

var parts = []struct {
	name, about string
	run         func(*bench)
}{
	{"writes", "durable writes against Tessera and Postgres; latency", (*bench).writes},
	{"cluster", "one node beside a cluster of three on this machine", (*bench).cluster},
	{"reads", "audit, projection and mirroring against their peers; bytes for a game", (*bench).reads},
	{"commands", "every other command, on a small log and a large one", (*bench).commands},
	{"growth", "one ledger at --entries and at ten times that; needs 15 GB of disk and some minutes", (*bench).growth},
}

func main() {
	b := new(bench)
	flag.StringVar(&b.binary, "rollbook", "rollbook", "the program to measure")
	flag.StringVar(&b.dir, "dir", os.TempDir(), "a folder on the disk to measure")
	flag.Uint64Var(&b.seed, "seed", rand.Uint64(), "of the generated logs (fresh unless given)")
	flag.DurationVar(&b.duration, "duration", 2*time.Second, "of one load")
	flag.Int64Var(&b.entries, "entries", 1_000_000, "in a large log")
	flag.IntVar(&b.repeats, "repeats", 5, "of each measurement, whose median counts")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: scripts/bench [FLAGS] [PART…]\n\nThe parts, all of which run unless some are named:")
		for _, part := range parts {
			fmt.Fprintf(os.Stderr, "  %-9s %s\n", part.name, part.about)
		}
		flag.PrintDefaults()
	}
	flag.Parse()
	log.SetFlags(log.Ltime)
	klog.SetSlogLogger(slog.New(slog.DiscardHandler)) // Tessera's

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	b.Context, b.dir = ctx, must(os.MkdirTemp(b.dir, "rollbook-bench"))
	defer b.remove(b.dir)

	fmt.Printf("%s, %s/%s, %d cores, seed %d, the median of %d runs\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), b.seed, b.repeats)
	ran := 0
	for _, part := range parts {
		if flag.NArg() == 0 || slices.Contains(flag.Args(), part.name) {
			part.run(b)
			b.remove(b.dir)
			check(os.Mkdir(b.dir, 0o700))
			ran++
		}
	}
	if ran < flag.NArg() {
		flag.Usage()
	}
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func (b *bench) folder() string { return must(os.MkdirTemp(b.dir, "")) }

// remove is for the end of a part, or where room is needed: a disk goes on
// discarding for a while, which would slow the next measurement.
func (b *bench) remove(dir string) {
	check(os.RemoveAll(dir))
	syscall.Sync()
}

// median measures some times over.
func (b *bench) median(what string, measure func() float64) float64 {
	figures := make([]float64, b.repeats)
	for i := range figures {
		settle()
		figures[i] = measure()
	}
	log.Printf("%s: %.4g", what, figures)
	return middle(figures)
}

// A pair is the medians of rollbook's rate, a peer's, and their ratio.
type pair struct{ ours, theirs, ratio float64 }

// compare has the two take turns, since a machine's speed drifts.
func (b *bench) compare(what string, ours, theirs func() float64) pair {
	var peer, ratios []float64
	rate := b.median(what, func() float64 {
		peer = append(peer, theirs())
		settle()
		rate := ours()
		ratios = append(ratios, rate/peer[len(peer)-1])
		return rate
	})
	log.Printf("its peer: %.4g", peer)
	return pair{rate, middle(peer), middle(ratios)}
}

// settle keeps one measurement from collecting or writing for another.
func settle() {
	runtime.GC()
	syscall.Sync()
}

func middle(figures []float64) float64 { return slices.Sorted(slices.Values(figures))[len(figures)/2] }

func seconds(work func()) float64 {
	start := time.Now()
	work()
	return time.Since(start).Seconds()
}
