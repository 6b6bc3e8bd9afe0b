package relay

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/drand/drand/v2/common"
	"github.com/drand/drand/v2/common/chain"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/beacon"
)

// QuicknetRelays are the League of Entropy's public relays.
var QuicknetRelays = []string{
	"https://api.drand.sh",
	"https://api2.drand.sh",
	"https://api3.drand.sh",
	"https://drand.cloudflare.com",
}

// FetchChain asks a relay for the chain with that hash. The relay need not be
// trusted, because the hash covers all that it says.
func FetchChain(ctx context.Context, url string, hash events.Hash) (events.Chain, error) {
	r, err := newHTTPRelay(events.Chain{Hash: hash}, url)
	if err != nil {
		return events.Chain{}, err
	}
	defer r.cancel()
	var c events.Chain
	info, err := r.Info(ctx)
	if err == nil {
		c, err = convert(info, hash)
	}
	if err != nil {
		return events.Chain{}, fmt.Errorf("drand chain %v from %v: %w; %v/chains lists what it serves", hash, r, err, r)
	}
	return c, nil
}

// convert holds a chain to what a genesis entry can name.
func convert(info *chain.Info, hash events.Hash) (events.Chain, error) {
	c := events.Chain{
		Hash:    hash,
		Genesis: info.GenesisTime,
		Period:  int64(info.Period / time.Second),
		ID:      common.GetCanonicalBeaconID(info.ID),
	}
	if info.Scheme != beacon.Scheme {
		return c, fmt.Errorf("its scheme is %q, and a log needs %s", info.Scheme, beacon.Scheme)
	}
	key, err := info.PublicKey.MarshalBinary()
	if err != nil {
		return c, err
	}
	if c.Period < 1 || c.Period > 3600 || c.Genesis < 0 || c.Genesis > math.MaxUint32 {
		return c, errors.New("a log needs a period of 1 to 3,600 seconds and a genesis time below 2^32")
	}
	copy(c.Key[:], key)
	copy(c.Group[:], info.GenesisSeed)
	_, err = beacon.NewVerifier(&c)
	return c, err
}
