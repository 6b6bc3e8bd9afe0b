package verify

import (
	"bytes"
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
//
// The witnesses' keys in known, which may be nil, only keep the record small: they
// show which checkpoints add nothing to another. Its logs and quorum do not count.
func Cut(genesis *events.Entry, entries []*events.Entry, c trust.Checkpoint, hashes tlog.HashReader, witnessed []trust.Checkpoint, known *trust.Policy) (*Record, error) {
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
		for _, chosen := range choose(offers, e, &genesis.Genesis.Beacon, known) {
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

// An offer is a checkpoint with the cosignatures that it claims to have. Any of them
// may be false, and the reader's policy may have keys that the cutter lacks.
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

// A candidate is an offer with the witnesses that were in time for one round.
type candidate struct {
	trust.Checkpoint
	claimed   []cosigner
	confirmed []cosigner // those of them whose lines verify under known keys
}

// replaces reports whether c meets every quorum that other could.
func (c candidate) replaces(other candidate) bool {
	return within(other.claimed, c.confirmed) || bytes.Equal(c.Note, other.Note)
}

// choose returns checkpoints that hold a contribution and were cosigned in time
// for its round. It leaves out one that another replaces, so that with known keys
// a draw has one proof as a rule, and yet any quorum that was met is shown.
func choose(offers []offer, named *events.Entry, chain *events.Chain, known *trust.Policy) (chosen []trust.Checkpoint) {
	var kept []candidate
	for _, o := range offers[sort.Search(len(offers), func(i int) bool { return offers[i].Size > named.I }):] {
		if !inTime(o.earliest, chain, named.Round) {
			break
		}
		timely := slices.DeleteFunc(slices.Clone(o.claims), func(claim trust.Claim) bool { return !inTime(claim.Time, chain, named.Round) })
		c := candidate{Checkpoint: o.Checkpoint}
		for _, claim := range timely {
			c.claimed = append(c.claimed, cosigner{claim.Name, claim.ID})
		}
		if len(timely) == 0 || slices.ContainsFunc(kept, func(k candidate) bool { return k.replaces(c) }) {
			continue
		}
		for i, claim := range timely {
			if known.Confirms(o.Checkpoint, claim) {
				c.confirmed = append(c.confirmed, c.claimed[i])
			}
		}
		if kept = append(slices.DeleteFunc(kept, c.replaces), c); len(kept) > mostChosen {
			i := leastNeeded(kept)
			kept = slices.Delete(kept, i, i+1)
		}
	}
	for _, c := range kept {
		chosen = append(chosen, c.Checkpoint)
	}
	return chosen
}

// leastNeeded returns the index of the last of the candidates that add least to
// another. Confirmed witnesses weigh more, so that no claims can crowd them out.
func leastNeeded(kept []candidate) (least int) {
	const addsClaimed, addsConfirmed = 1, 2
	lowest := addsClaimed + addsConfirmed
	for i, c := range kept {
		for k, other := range kept {
			adds := 0
			if !within(c.claimed, other.claimed) {
				adds += addsClaimed
			}
			if !within(c.confirmed, other.confirmed) {
				adds += addsConfirmed
			}
			if k != i && adds <= lowest {
				least, lowest = i, adds
			}
		}
	}
	return least
}

func within(part, whole []cosigner) bool {
	return !slices.ContainsFunc(part, func(c cosigner) bool { return !slices.Contains(whole, c) })
}
