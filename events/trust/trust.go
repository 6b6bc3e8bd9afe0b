// Package trust holds what a verifier believes before it reads a log, and the
// signed statements that it weighs against that: checkpoints, cosignatures and
// proofs. The formats are C2SP's signed-note, tlog-checkpoint, tlog-cosignature,
// tlog-policy and tlog-proof, with Ed25519 keys.
package trust

import (
	"slices"

	"github.com/rollbook/rollbook/events"
)

// quicknet is the hash of the one drand chain that every verifier trusts.
const quicknet = "52db9ba70e0cc0f6eaf7803dd07447a1f5477735fd3f661792ba94600c84e971"

// Trust is what a verifier brings with it. It never comes from the log that is
// checked. The zero Trust has no policy, and trusts drand's quicknet alone.
type Trust struct {
	Policy *Policy
	Chains []events.Hash // trusted besides quicknet
}

// Trusts reports whether anchors from the chain with this hash count.
func (t Trust) Trusts(chain events.Hash) bool {
	return slices.Contains(t.Chains, chain) || chain.String() == quicknet
}
