// Package demo runs all of rollbook in one process with no network: a ledger with
// a beacon and a witness of its own, simulated players, and a server that cheats.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/rollbook/rollbook/internal/prose"
)

// Config says how the demo runs.
type Config struct {
	Data   string // its folder, which is a ledger's data folder too
	Listen string
	Games  int  // to play and verify, at least
	Exit   bool // once they are verified; else it serves until its context ends

	Postgres string // a URL, "off", or empty for a private one

	Program string // how to call rollbook from the reader's shell
	Out     io.Writer
	Log     *slog.Logger
}

type demo struct {
	Config
	*world
	site   *site
	sample int64 // the sealed game whose verdict was shown

	printing sync.Mutex
}

// Run runs the demo. When ctx ends it stops all that it has started. That is an
// error only if the games were not yet verified.
func Run(ctx context.Context, config Config) (err error) {
	d := &demo{Config: config}
	if d.world, err = openWorld(ctx, &config); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, d.close()) }()
	if d.site, err = openSite(ctx, d.world); err != nil {
		return err
	}
	defer d.site.close(ctx)

	d.introduce()
	both, shared := errgroup.WithContext(ctx)
	both.Go(func() error { return d.playAndVerify(shared) })
	var cheat *caught
	both.Go(func() (err error) { cheat, err = d.catchCheat(shared); return err })
	if err := both.Wait(); err != nil {
		return err
	}
	d.tellOf(cheat)
	if err := d.suggest(ctx); err != nil || d.Exit {
		return err
	}

	playing, stop := context.WithCancel(ctx)
	var players sync.WaitGroup
	players.Go(func() { d.site.keepPlaying(playing, d.Log) })
	defer players.Wait()
	defer stop()
	return d.ledger.Wait(ctx)
}

// say prints a paragraph.
func (d *demo) say(format string, args ...any) {
	var p prose.Page
	p.Paragraph(format, args...)
	d.print("\n%s", p.String())
}

func (d *demo) print(format string, args ...any) {
	d.printing.Lock()
	defer d.printing.Unlock()
	fmt.Fprintf(d.Out, format, args...)
}
