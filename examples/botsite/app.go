package main

import (
	"bufio"
	"bytes"
	"context"
	"crypto/ed25519"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/rollbook/rollbook/api/client"
	"github.com/rollbook/rollbook/events"
)

// An app is the player's side, in a terminal.
type app struct {
	key   ed25519.PrivateKey
	table *client.Table
	in    *bufio.Scanner
	out   io.Writer
}

// play plays one game on a site, and then checks it against the ledger's record.
func play(ctx context.Context, site, ledger string, in io.Reader, out io.Writer) error {
	public, key, err := ed25519.GenerateKey(nil)
	if err != nil {
		return err
	}
	a := &app{key: key, in: bufio.NewScanner(in), out: out}
	var o offer
	if err := a.post(ctx, site+"/games", public, &o); err != nil {
		return err
	}
	// This app never returns to a game. One that does needs a FolderStore.
	device, err := client.NewDevice(client.DeviceConfig{
		Store:  new(client.MemoryStore),
		Report: func(_ *client.Table, f *client.Finding) { fmt.Fprintln(out, "!", f) },
	})
	if err != nil {
		return err
	}
	// The app insists on its own terms, and takes only the game's name from the site.
	terms := client.Terms{Match: o.Terms.Match, Number: 1, Scheme: events.SchemeLive, House: new(house)}
	if a.table, err = device.Sit(terms, player, key); err != nil {
		return err
	}
	if err := a.playOut(ctx, fmt.Sprintf("%s/games/%d", site, o.Game)); err != nil {
		return err
	}
	return a.check(ctx, ledger, o.Game)
}

func (a *app) playOut(ctx context.Context, url string) error {
	for next := (turn{}); ; {
		var entries []*events.Entry
		if err := a.post(ctx, url, next, &entries); err != nil {
			return err
		}
		if err := a.table.Receive(entries...); err != nil {
			return err
		}
		a.narrate(a.table.Entries(next.After))
		if a.table.State().Next == "" {
			return nil
		}
		command, err := a.decide(a.table.State())
		if err != nil {
			return err
		}
		next = turn{a.table.After(), &command}
	}
}

func (a *app) narrate(entries []*events.Entry) {
	for _, e := range entries {
		who := map[events.Opt[events.Seat]]string{{}: "opening", events.Some(player): "you", events.Some(house): "house"}[e.Seat]
		switch e.Kind {
		case events.KindRoll:
			fmt.Fprintf(a.out, "%s: roll %v\n", who, e.Dice)
		case events.KindMove:
			fmt.Fprintf(a.out, "%s: move %v\n", who, e.Play)
		case events.KindCube:
			fmt.Fprintf(a.out, "%s: %s\n", who, e.Action)
		}
	}
}

func (a *app) decide(s client.State) (events.Command, error) {
	switch {
	case s.Next == events.KindMove:
		return a.move(s)
	case s.Next == events.KindCube && a.ask("Take or drop?", "take") == "drop":
		return a.table.Cube(events.ActionDrop)
	case s.Next == events.KindCube:
		return a.table.Cube(events.ActionTake)
	case s.MayDouble && s.Seat.V == player && a.ask("Roll or double?", "roll") == "double":
		return a.table.Cube(events.ActionDouble)
	default:
		return a.table.Contribute()
	}
}

func (a *app) move(s client.State) (events.Command, error) {
	plays := s.Board.Plays(player, s.Dice)
	if len(plays) == 0 {
		return a.table.Move(events.Play{})
	}
	for point := int8(events.Bar); point > events.Off; point-- {
		if own := s.Board[player][point]; own > 0 {
			fmt.Fprintf(a.out, " %d:%s", point, strings.Repeat("X", int(own)))
		} else if point < events.Bar && s.Board.Against(player, point) > 0 {
			fmt.Fprintf(a.out, " %d:%s", point, strings.Repeat("o", int(s.Board.Against(player, point))))
		}
	}
	for {
		play, err := s.Board.Parse(player, s.Dice, a.ask("\nYour move, as X?", s.Board.Format(player, plays[0])))
		if err == nil {
			return a.table.Move(play)
		}
		fmt.Fprintln(a.out, err)
	}
}

// ask returns the player's answer, or the usual one for an empty line.
func (a *app) ask(question, usual string) string {
	fmt.Fprintf(a.out, "%s [%s] ", question, usual)
	if a.in.Scan() && strings.TrimSpace(a.in.Text()) != "" {
		return strings.TrimSpace(a.in.Text())
	}
	return usual
}

// check gets the record from the ledger itself, which needs no token.
func (a *app) check(ctx context.Context, ledger string, game int64) error {
	reader, err := client.Dial(ctx, client.Config{URLs: []string{ledger}})
	if err != nil {
		return err
	}
	defer reader.Close()
	record, err := reader.Record(ctx, game)
	if err != nil {
		return err
	}
	result, err := a.table.CheckRecord(record, nil)
	if err == nil {
		fmt.Fprintf(a.out, "%v\n%s, %s: %s/games/%d\n", a.table.State().Result, result.Verdict, result.Grade, ledger, game)
	}
	return err
}

func (a *app) post(ctx context.Context, url string, in, out any) error {
	body, err := json.Marshal(in)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	signIn(request, a.key)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		reason, _ := io.ReadAll(io.LimitReader(response.Body, 1024))
		return fmt.Errorf("the site says: %s", bytes.TrimSpace(reason))
	}
	return json.NewDecoder(response.Body).Decode(out)
}
