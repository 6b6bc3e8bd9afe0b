package verify_test

import (
	"fmt"
	"log"
	"os"

	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/events/verify"
)

func Example() {
	text, err := os.ReadFile("../../testdata/conformance/one-roll-changed/record.json")
	if err != nil {
		log.Fatal(err)
	}
	record, err := verify.ParseRecord(text)
	if err != nil {
		log.Fatal(err)
	}
	result := verify.Check(record, trust.Trust{})
	fmt.Println(result.Verdict, result.Fault.Code, result.Fault.Entry)
	// Output: failed dice 29
}
