package events

// A Genesis holds the fields of entry 0.
type Genesis struct {
	Origin string
	Key    string // the log's verifier key, as a signed-note vkey
	Beacon Chain
}

// A Chain is the drand chain that a log anchors in.
type Chain struct {
	Hash    Hash
	Key     [96]byte // a compressed point of G2
	Genesis int64    // the time of round 1, in Unix seconds
	Period  int64    // seconds
	Group   Hash
	ID      string
}

// Time returns the Unix millisecond at which a round is due.
func (c *Chain) Time(round int64) int64 { return (c.Genesis + (round-1)*c.Period) * 1000 }

// RoundAt returns the newest round that is due at a Unix millisecond,
// or 0 before the first.
func (c *Chain) RoundAt(t int64) int64 {
	since := t - c.Genesis*1000
	if since < 0 {
		return 0
	}
	return since/(c.Period*1000) + 1
}
