package devbeacon

import (
	"net/http"
	"strconv"

	"github.com/go-json-experiment/json"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/beacon"
	"github.com/rollbook/rollbook/events/dice"
)

type object = map[string]any

// Handler serves drand's HTTP API: v1, also with no hash in the path, and v2.
func (b *Beacon) Handler() http.Handler {
	c, mux := b.chain, http.NewServeMux()
	fixed := func(path string, body any) {
		mux.HandleFunc("GET "+path, func(w http.ResponseWriter, _ *http.Request) { reply(w, body) })
	}
	for _, prefix := range []string{"", "/" + c.Hash.String()} {
		fixed(prefix+"/info", object{
			"public_key": events.Hex(c.Key[:]), "period": c.Period, "genesis_time": c.Genesis,
			"hash": c.Hash, "groupHash": c.Group, "schemeID": beacon.Scheme, "metadata": object{"beaconID": c.ID},
		})
		mux.HandleFunc("GET "+prefix+"/health", b.serveHealth)
		mux.HandleFunc("GET "+prefix+"/public/{round}", b.serveRound(true))
	}
	for _, prefix := range []string{"/v2/chains/" + c.Hash.String(), "/v2/beacons/" + c.ID} {
		fixed(prefix+"/info", object{
			"public_key": events.Hex(c.Key[:]), "period": c.Period, "genesis_time": c.Genesis,
			"chain_hash": c.Hash, "genesis_seed": c.Group, "scheme": beacon.Scheme, "beacon_id": c.ID,
		})
		mux.HandleFunc("GET "+prefix+"/health", b.serveHealth)
		mux.HandleFunc("GET "+prefix+"/rounds/{round}", b.serveRound(false))
	}
	fixed("/chains", []events.Hash{c.Hash})
	fixed("/v2/chains", []events.Hash{c.Hash})
	fixed("/v2/beacons", []string{c.ID})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("Cache-Control", "no-store") // another chain may take this address tomorrow
		mux.ServeHTTP(w, r)
	})
}

func (b *Beacon) serveHealth(w http.ResponseWriter, _ *http.Request) {
	due := b.due()
	reply(w, object{"current": due, "expected": due})
}

func (b *Beacon) serveRound(withRandomness bool) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		name := r.PathValue("round")
		if name == "latest" {
			name = "0"
		}
		round, err := strconv.ParseUint(name, 10, 63)
		if err != nil {
			http.Error(w, `a round is a number or "latest"`, http.StatusBadRequest)
			return
		}
		signed, err := b.Beacon(r.Context(), int64(round))
		if err != nil {
			http.Error(w, err.Error(), http.StatusTooEarly)
			return
		}
		body := object{"round": signed.Round, "signature": events.Hex(signed.Signature[:])}
		if withRandomness {
			body["randomness"] = events.Hex(dice.Anchor(signed.Signature))
		}
		reply(w, body)
	}
}

func reply(w http.ResponseWriter, body any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.MarshalWrite(w, body, json.Deterministic(true)) // fails only if the caller has gone
}
