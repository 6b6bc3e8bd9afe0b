//go:build unix

package main

import (
	"io/fs"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"syscall"

	"github.com/drand/drand/v2/common"
	"github.com/drand/drand/v2/crypto"
	"github.com/transparency-dev/merkle/rfc6962"
	"github.com/transparency-dev/tessera/api"
	"github.com/transparency-dev/tessera/client"
	"github.com/transparency-dev/tessera/fsck"
	"golang.org/x/mod/sumdb/note"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/ledger/logtest"
)

var sealed = []events.Scheme{events.SchemeSealed}

// build writes a log from the run's seed.
func (b *bench) build(config logtest.Config) *logtest.Log {
	config.Seed = b.seed
	l := must(logtest.New(b.folder(), config))
	check(l.Play(config.Games, config.Entries))
	syscall.Sync()
	log.Printf("made a log of %d entries", l.Checkpoint.Size)
	return l
}

func perSecond(l *logtest.Log, seconds float64) float64 { return float64(l.Checkpoint.Size) / seconds }

// rate runs a command that goes through a whole log, and returns its entries a second.
func (b *bench) rate(l *logtest.Log, args ...string) float64 {
	return perSecond(l, b.run(nil, append(args, l.Flags()...)...).seconds)
}

// fsck returns a measurement of Tessera's fsck, with the number of workers that suits it best.
func (b *bench) fsck(l *logtest.Log) func() float64 {
	leafHashes := func(text []byte) ([][]byte, error) {
		var bundle api.EntryBundle
		err := bundle.UnmarshalText(text)
		hashes := make([][]byte, 0, len(bundle.Entries))
		for _, entry := range bundle.Entries {
			hashes = append(hashes, rfc6962.DefaultHasher.HashLeaf(entry))
		}
		return hashes, err
	}
	once := func(workers uint) float64 {
		key := must(note.NewVerifier(l.Genesis.Genesis.Key))
		return seconds(func() {
			check(fsck.New(logtest.Origin, key, client.FileFetcher{Root: l.Dir}, leafHashes, fsck.Opts{N: workers}).Check(b))
		})
	}
	best, least := uint(1), once(1)
	for _, workers := range []uint{2, 8} {
		if took := once(workers); took < least {
			best, least = workers, took
		}
	}
	return func() float64 { return perSecond(l, once(best)) }
}

func (b *bench) reads() {
	ratioTable("a second")
	audit := func(what string, config logtest.Config, goal float64) *logtest.Log {
		config.Entries, config.AtOnce = b.entries, inFlight
		l := b.build(config)
		ratioRow(what, "Tessera's `fsck`", b.compare(what, func() float64 { return b.rate(l, "audit", l.Dir) }, b.fsck(l)), goal)
		return l
	}
	audit("entries audited, in a busy log of rolls", logtest.Config{Schemes: sealed, Rules: events.RulesDice}, 1)
	moves := audit("the same, with every move checked", logtest.Config{Schemes: sealed}, 0.5)
	audit("the same, in all three schemes and witnessed", logtest.Config{Witnessed: true}, 0)
	b.beacons()

	const projected = "entries put into Postgres, with moves and statistics"
	ratioRow(projected, "one `INSERT` an event", b.compare(projected, func() float64 {
		url, stop := b.postgres()
		defer stop()
		return b.rate(moves, "project", moves.Dir, "--postgres", url)
	}, b.insertRate), 10)
	b.mirror(moves)
	b.bytesForAGame()
}

func (b *bench) beacons() {
	var beacons []common.Beacon
	l := b.build(logtest.Config{
		Games: 200, Schemes: []events.Scheme{events.SchemeCorrespondence}, Rules: events.RulesDice, OwnRounds: true,
		Cheat: func(e *events.Entry) { // it only looks
			if e.Kind == events.KindAnchor {
				beacons = append(beacons, common.Beacon{Round: uint64(e.Round), Signature: e.Signature[:]})
			}
		},
	})
	scheme := must(crypto.SchemeFromName(crypto.SigsOnG1ID))
	key := scheme.KeyGroup.Point()
	check(key.UnmarshalBinary(l.Genesis.Genesis.Beacon.Key[:]))
	sample := beacons[:500]
	loop := func() float64 {
		return float64(len(sample)) / seconds(func() {
			for i := range sample {
				check(scheme.VerifyBeacon(&sample[i], key))
			}
		})
	}
	audit := func() float64 { return b.rate(l, "audit", l.Dir) * float64(len(beacons)) / float64(l.Checkpoint.Size) }
	const what = "anchors audited, each with a round of its own"
	ratioRow(what, "a loop over drand's `VerifyBeacon`", b.compare(what, audit, loop), 10)
}

// files returns the size of each file under a folder, by its path there.
func files(dir string) map[string]int64 {
	sizes := map[string]int64{}
	check(fs.WalkDir(os.DirFS(dir), ".", func(path string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			sizes[path] = must(d.Info()).Size()
		}
		return err
	}))
	return sizes
}

func (b *bench) mirror(l *logtest.Log) {
	source := httptest.NewServer(http.FileServer(http.Dir(l.Dir)))
	defer source.Close()
	paths := files(l.Dir)
	fetch := func() float64 {
		to := b.folder()
		return perSecond(l, seconds(func() {
			for path := range paths {
				check(os.MkdirAll(filepath.Dir(filepath.Join(to, path)), 0o755))
				check(os.WriteFile(filepath.Join(to, path), b.get(source.URL+"/"+path), 0o644))
			}
		}))
	}
	const what = "entries mirrored over loopback, checked and synced"
	mirror := func() float64 { return b.rate(l, "mirror", source.URL, b.folder()) }
	ratioRow(what, "fetching and saving the files one by one", b.compare(what, mirror, fetch), 0.5)
}

func (b *bench) bytesForAGame() {
	table("a game of backgammon", "entries", "bytes in the log", "signed")
	for _, scheme := range events.Schemes {
		cells := []string{"`" + string(scheme) + "`"}
		for _, signed := range []bool{false, true} {
			l := b.build(logtest.Config{Games: 500, AtOnce: 100, Schemes: []events.Scheme{scheme}, Signed: signed})
			var bytes int64
			for _, size := range files(l.Dir) {
				bytes += size
			}
			games := float64(len(l.Games))
			if !signed {
				cells = append(cells, count(float64(l.Checkpoint.Size)/games))
			}
			cells = append(cells, count(float64(bytes)/games))
		}
		row(cells...)
	}
}
