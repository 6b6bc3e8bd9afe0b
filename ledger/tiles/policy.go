package tiles

import (
	"context"

	"github.com/rollbook/rollbook/events/trust"
)

// Policy returns the one that the copy of t suggests, or nil if that cannot be read.
// No tree covers that file, so it is only a hint.
func (t *Tree) Policy(ctx context.Context) *trust.Policy {
	text, err := t.reader.Policy(ctx)
	if err != nil {
		return nil
	}
	policy, _ := trust.ParsePolicy(text)
	return policy
}
