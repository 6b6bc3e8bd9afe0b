package witness

import (
	"context"
	"net/http"
	"sync"

	"github.com/rollbook/rollbook/events/trust"
)

// A Holding is what a witness says it has cosigned.
type Holding struct {
	Name string
	Size int64  // only a claim: the protocol does not sign it
	Note []byte // the checkpoint that it shows to monitors, if any; not checked
	Err  error  // why the witness named no size
}

// Holdings asks each witness what it holds, in the policy's order. It shows them
// only the log's checkpoint of the empty tree, which is consistent with all
// others, so a ledger can ask before it dares to sign anything else.
func (g *Group) Holdings(ctx context.Context, empty trust.Checkpoint) []Holding {
	holdings := make([]Holding, len(g.remotes))
	var asking sync.WaitGroup
	for i, w := range g.remotes {
		asking.Go(func() { holdings[i] = w.holding(ctx, empty) })
	}
	asking.Wait()
	return holdings
}

func (w *remote) holding(ctx context.Context, empty trust.Checkpoint) Holding {
	got := w.add(ctx, empty, request{note: empty.Note})
	if got.outcome != ahead {
		return Holding{Name: w.Name, Err: got.err}
	}
	h := Holding{Name: w.Name, Size: got.size}
	status, body, err := w.call(ctx, http.MethodGet, "/"+originHash(empty.Origin)+"/checkpoint", nil)
	if err == nil && status == http.StatusOK {
		h.Note = body
	}
	return h
}
