package ledger

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"

	"github.com/rollbook/rollbook/events"
)

// newDealer returns the function that derives the seeds in ledger custody:
//
//	seed = HMAC-SHA256(dealer key, u64(i) ‖ u64(t) ‖ prev)
//
// of the entry that carries the commitment. So nothing secret is stored but the
// key, and no seed says anything about another. The function is not safe for
// concurrent use.
func newDealer(key [32]byte) func(events.Stamp) events.Seed {
	mac := hmac.New(sha256.New, key[:])
	scratch := make([]byte, 0, 8+8+sha256.Size)
	return func(at events.Stamp) events.Seed {
		message := binary.BigEndian.AppendUint64(scratch, uint64(at.I))
		message = binary.BigEndian.AppendUint64(message, uint64(at.T))
		mac.Reset()
		mac.Write(append(message, at.Prev[:]...))
		return events.Seed(mac.Sum(scratch))
	}
}
