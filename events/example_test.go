package events_test

import (
	"fmt"

	"github.com/rollbook/rollbook/events"
)

func ExampleParse() {
	const zeros = `"0000000000000000000000000000000000000000000000000000000000000000"`
	raw := `{"i":5,"t":1700000000000,"prev":` + zeros + `,"kind":"roll","game":1,"last":` + zeros + `,"n":2,"seat":1,"dice":[6,4]}`
	e, err := events.Parse([]byte(raw))
	fmt.Println(e.Kind, e.N, e.Dice, err)

	_, err = events.Parse([]byte(raw + "\n"))
	fmt.Println(err)
	// Output:
	// roll 2 6-4 <nil>
	// expected the end, found "\n"
}

func ExampleDecodeCommands() {
	commands, _, _ := events.DecodeCommands([]byte(`{"kind":"roll","game":1,"number":2}`))
	fmt.Println(commands[0].Check())
	// Output: invalid: a roll has no key "number": it takes [game n seat dice seed next]
}
