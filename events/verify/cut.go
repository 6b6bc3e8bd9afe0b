package verify

import (
	"cmp"
	"errors"
	"slices"
	"sort"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
)

// Cut returns the record of a game under checkpoint c, whose tree holds its entries
// and has these hashes. Of witnessed, the checkpoints of witness entries in the
// log's order, it takes those that can prove a draw's precedence to somebody.
func Cut(genesis *events.Entry, entries []*events.Entry, c trust.Checkpoint, hashes tlog.HashReader, witnessed []trust.Checkpoint) (*Record, error) {
	if len(entries) == 0 {
		return nil, errors.New("a record needs a game's seal")
	}
	first, err := trust.Prove(c, 0, hashes)
	if err != nil {
		return nil, err
	}
	last, err := trust.Prove(c, entries[len(entries)-1].I, hashes)
	if err != nil {
		return nil, err
	}
	r := &Record{Genesis: genesis.Raw, GenesisProof: first.String(), Proof: last.String()}
	offers := offersOf(witnessed, c.Size)
	for _, e := range entries {
		r.Entries = append(r.Entries, e.Raw)
		if !namesRound(e) {
			continue
		}
		for _, chosen := range choose(offers, e, &genesis.Genesis.Beacon) {
			proof, err := trust.Prove(chosen, e.I, hashes)
			if err != nil {
				return nil, err
			}
			// A checkpoint of another tree is for an audit to report. Here it would spoil the copy.
			if proof.Holds(e.Hash) {
				r.Precedence = append(r.Precedence, proof.String())
			}
		}
	}
	return r, nil
}

// An offer is a checkpoint with the cosignatures that it claims to have. They are
// not verified: the reader's policy is not known, and the keys are in it.
type offer struct {
	trust.Checkpoint
	claims   []trust.Claim
	earliest int64 // the time of its first claim, or of that of any offer after it
}

// offersOf sorts by size, so that the offers for a draw lie together and a long
// game does not look at all of them for each of its draws.
func offersOf(witnessed []trust.Checkpoint, size int64) (offers []offer) {
	for _, c := range witnessed {
		o := offer{c, slices.Collect(trust.Claims(c.Note)), trust.Never}
		for _, claim := range o.claims {
			o.earliest = min(o.earliest, claim.Time)
		}
		if c.Size <= size {
			offers = append(offers, o)
		}
	}
	slices.SortStableFunc(offers, func(a, b offer) int { return cmp.Compare(a.Size, b.Size) })
	for i := len(offers) - 2; i >= 0; i-- {
		offers[i].earliest = min(offers[i].earliest, offers[i+1].earliest)
	}
	return offers
}

type cosigner struct {
	name string
	id   uint32
}

// mostChosen bounds the proofs for one draw, whatever a log holds.
const mostChosen = 8

// choose returns checkpoints that hold a contribution and were cosigned in time
// for its round. It leaves out one whose timely witnesses all are in another, so
// that a draw has one proof as a rule, and yet any quorum that was met is shown.
func choose(offers []offer, named *events.Entry, chain *events.Chain) (chosen []trust.Checkpoint) {
	var sets [][]cosigner
	for _, o := range offers[sort.Search(len(offers), func(i int) bool { return offers[i].Size > named.I }):] {
		if !inTime(o.earliest, chain, named.Round) {
			break
		}
		var timely []cosigner
		for _, claim := range o.claims {
			if inTime(claim.Time, chain, named.Round) {
				timely = append(timely, cosigner{claim.Name, claim.ID})
			}
		}
		if timely == nil || slices.ContainsFunc(sets, func(set []cosigner) bool { return within(timely, set) }) {
			continue
		}
		for k, set := range slices.Backward(sets) {
			if within(set, timely) {
				sets, chosen = slices.Delete(sets, k, k+1), slices.Delete(chosen, k, k+1)
			}
		}
		if len(sets) < mostChosen {
			sets, chosen = append(sets, timely), append(chosen, o.Checkpoint)
		}
	}
	return chosen
}

func within(part, whole []cosigner) bool {
	return !slices.ContainsFunc(part, func(c cosigner) bool { return !slices.Contains(whole, c) })
}
