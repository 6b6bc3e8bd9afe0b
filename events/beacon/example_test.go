package beacon_test

import (
	"encoding/hex"
	"fmt"
	"log"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/beacon"
)

func Example() {
	quicknet := beacon.Quicknet()
	verifier, err := beacon.NewVerifier(&quicknet)
	if err != nil {
		log.Fatal(err)
	}
	raw, _ := hex.DecodeString("b55e7cb2d5c613ee0b2e28d6750aabbb78c39dcc96bd9d38c2c2e12198df95571de8e8e402a0cc48871c7089a2b3af4b")
	signature := events.BeaconSignature(raw)

	fmt.Println(verifier.VerifyAll([]beacon.Beacon{{Round: 1, Signature: signature}, {Round: 2, Signature: signature}}))
	// Output: [true false]
}
