package pages

import (
	"net/http"
	"strconv"
	"strings"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/ledger/archive"
)

type gamePage struct {
	Row row

	// What the browser judges by.
	Key    string
	Policy string
	Chains string

	// What is shown where the browser cannot check.
	Commitment events.Commitment
	Seed       events.Hex
	Rolls      string

	Program string
}

// gameID reads a game's id in its one spelling, so that a page has one URL.
func gameID(text string) (int64, bool) {
	id, err := strconv.ParseInt(text, 10, 64)
	return id, err == nil && id > 0 && strconv.FormatInt(id, 10) == text
}

func (s *site) game(r *http.Request) (page, error) {
	id, ok := gameID(r.PathValue("id"))
	if !ok {
		return page{}, archive.ErrUnknownGame
	}
	entries, err := s.Archive.Game(r.Context(), id)
	if err != nil {
		return page{}, err
	}
	p := gamePage{
		Row:        rowOfSeal(entries[0]),
		Key:        s.Archive.Genesis().Genesis.Key,
		Policy:     s.Trust.Policy.String(),
		Commitment: entries[0].Seal.Commitment,
		Program:    string(files["/check.py"].content),
	}
	var chains, rolls []string
	for _, chain := range s.Trust.Chains {
		chains = append(chains, chain.String())
	}
	for _, e := range entries {
		if e.Kind == events.KindRoll {
			rolls = append(rolls, e.Dice.String())
		}
	}
	p.Chains, p.Rolls = strings.Join(chains, " "), strings.Join(rolls, " ")
	// In the other schemes, the last seed is not that of the seal's commitment.
	if last := entries[len(entries)-1]; last.Kind == events.KindReveal && entries[0].Seal.Scheme == events.SchemeSealed {
		p.Seed = last.Seed.V[:]
	}
	return page{template: "game", data: p}, nil
}
