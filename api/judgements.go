package api

import (
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// The judgements that are kept take at most judgementMemory bytes: 16,384 finished
// games, or 52 in play at the longest that the protocol allows. They hold no entries.
const (
	judgementMemory = 64 << 20
	judgementCost   = 4 << 10 // for its view, state and seal
	rollCost        = 128     // for a commitment and a piece of evidence, in lists that double
)

func (j *judgement) size() int {
	if j.state == nil {
		return judgementCost
	}
	return judgementCost + rollCost*j.state.N()
}

// judgements keeps those of the games that were read last.
type judgements struct {
	most int

	mu    sync.Mutex
	kept  *simplelru.LRU[int64, *keptJudgement]
	bytes int
}

type keptJudgement struct {
	judgement
	bytes int
}

func newJudgements(most int) *judgements {
	kept, _ := simplelru.NewLRU[int64, *keptJudgement](math.MaxInt, nil) // fails for a size of 0 alone
	return &judgements{most: most, kept: kept}
}

// of returns a game's judgement, which is of no entries if none was kept.
func (c *judgements) of(id int64) *judgement {
	c.mu.Lock()
	defer c.mu.Unlock()
	k, ok := c.kept.Get(id)
	if !ok {
		k = &keptJudgement{judgement: judgement{turn: make(gate, 1)}}
		c.kept.Add(id, k)
		c.resize(k, judgementCost)
	}
	return &k.judgement
}

// charge notes the size of j, unless it was forgotten while it was in use.
func (c *judgements) charge(id int64, j *judgement, bytes int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if k, ok := c.kept.Peek(id); ok && &k.judgement == j {
		c.resize(k, bytes)
	}
}

func (c *judgements) resize(k *keptJudgement, bytes int) {
	c.bytes, k.bytes = c.bytes+bytes-k.bytes, bytes
	for c.bytes > c.most {
		_, oldest, _ := c.kept.RemoveOldest()
		c.bytes -= oldest.bytes
	}
}
