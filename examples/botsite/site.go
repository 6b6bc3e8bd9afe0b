package main

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"encoding/json"
	"errors"
	mathrand "math/rand/v2"
	"net/http"
	"strconv"
	"sync"

	"github.com/rollbook/rollbook/api/client"
	"github.com/rollbook/rollbook/api/sim"
	"github.com/rollbook/rollbook/events"
)

const player, house events.Seat = 0, 1

// An offer is what the site answers to a player who wants a game.
type offer struct {
	Game  int64        `json:"game"`
	Terms client.Terms `json:"terms"`
}

// A turn is what the app sends: how far it has come, and a command if it has one.
type turn struct {
	After   int64           `json:"after"`
	Command *events.Command `json:"command,omitempty"`
}

type site struct {
	ledger *client.Client
	games  sync.Map // of *held, by id
}

// held lets one request at a time at a game, so that the app never sees the
// house's turn before the bot has decided whether to double.
type held struct {
	sync.Mutex
	game *client.Game
}

func newSite(ledger *client.Client) http.Handler {
	s, mux := &site{ledger: ledger}, http.NewServeMux()
	mux.Handle("POST /games", handle(s.open))
	mux.Handle("POST /games/{id}", handle(s.take))
	return mux
}

// open seals a game for the player with a key.
func (s *site) open(r *http.Request, key ed25519.PublicKey) (any, error) {
	if len(key) != ed25519.PublicKeySize {
		return nil, events.Refusef(events.CodeInvalid, "expected an Ed25519 public key")
	}
	terms := client.Terms{Match: rand.Text(), Number: 1, Scheme: events.SchemeLive, House: new(house)}
	g, err := s.ledger.Seal(r.Context(), client.Seal{
		Terms:   terms,
		Players: [2]string{player: events.Hex(key).String(), house: "bot"},
		Keys:    [2]ed25519.PublicKey{player: key},
	})
	if err != nil {
		return nil, err
	}
	return offer{g.ID(), terms}, nil
}

// take relays the player's command, lets the house act, and answers with the entries that the app lacks.
func (s *site) take(r *http.Request, t turn) (any, error) {
	ctx := r.Context()
	id, _ := strconv.ParseInt(r.PathValue("id"), 10, 64) // 0 is no game
	h, err := s.hold(ctx, id)
	if err != nil {
		return nil, err
	}
	h.Lock()
	defer h.Unlock()
	if !signedIn(r, h.game.Entries(0)[0]) {
		return nil, events.Refusef(events.CodeForbidden, "this is another player's game")
	}
	err = actForHouse(ctx, h.game) // in case a restart cut it short
	if err == nil && t.Command != nil {
		_, err = h.game.Relay(ctx, player, *t.Command)
	}
	if err == nil {
		err = actForHouse(ctx, h.game)
	}
	if h.game.State().Next == "" {
		s.games.Delete(id)
	}
	return h.game.Entries(t.After), err
}

func (s *site) hold(ctx context.Context, id int64) (*held, error) {
	h, ok := s.games.Load(id)
	if !ok {
		g, err := s.ledger.Resume(ctx, id)
		if err != nil {
			return nil, err
		}
		h, _ = s.games.LoadOrStore(id, &held{game: g})
	}
	return h.(*held), nil
}

// actForHouse plays on until the game waits for the player, or is over.
func actForHouse(ctx context.Context, g *client.Game) (err error) {
	for err == nil {
		at := &sim.Position{Terms: new(client.Terms), State: g.State()}
		// Seeded by the turn, so that the bot never thinks again about a double that it let pass.
		bot := sim.Heuristic{Rand: mathrand.New(mathrand.NewPCG(uint64(g.ID()), uint64(at.N)))}
		switch own := at.Seat == events.Some(house); {
		case at.Next == events.KindReveal:
			_, err = g.Finish(ctx)
		case at.Next == events.KindRoll:
			_, err = g.Roll(ctx)
		case own && at.Next == events.KindMove:
			_, err = g.Move(ctx, bot.Choose(&at.Board, house, at.Dice))
		case own && (at.Next == events.KindCube || at.MayDouble):
			action, _ := bot.Cube(at)
			if action == "" {
				return nil
			}
			_, err = g.Cube(ctx, action)
		default:
			return nil
		}
	}
	return err
}

// signIn stands in for a real site's accounts: it signs a game's path with the player's key.
func signIn(r *http.Request, key ed25519.PrivateKey) {
	r.Header.Set("Authorization", events.Hex(ed25519.Sign(key, []byte(r.URL.Path))).String())
}

func signedIn(r *http.Request, seal *events.Entry) bool {
	var sig events.Hex
	key := ed25519.PublicKey(seal.Seal.Keys[player])
	return len(key) > 0 && sig.UnmarshalText([]byte(r.Header.Get("Authorization"))) == nil && ed25519.Verify(key, []byte(r.URL.Path), sig)
}

// handle speaks JSON in both directions.
func handle[In any](serve func(*http.Request, In) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var in In
		if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, 4096)).Decode(&in); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		out, err := serve(r, in)
		if refusal, ok := errors.AsType[*events.Refusal](err); ok {
			http.Error(w, refusal.Error(), refusal.Status)
		} else if err != nil {
			http.Error(w, "the ledger is away; try again", http.StatusServiceUnavailable)
		} else if err := json.NewEncoder(w).Encode(out); err != nil {
			panic(http.ErrAbortHandler)
		}
	}
}
