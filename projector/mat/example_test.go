package mat_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/rollbook/rollbook/projector/mat"
)

func ExampleRead() {
	games, err := mat.Read(strings.NewReader(`
 3 point match

 Game 1
 Ann : 0                         Bob : 0
  1) 31: 8/5 6/5                 65: 24/13
  2) 42: 8/4 6/1                 55: 13/3(2)
`))
	if err != nil {
		log.Fatal(err)
	}
	game := games[0]
	for turn := range game.Turns(func(line int, why error) { fmt.Printf("line %d: %v\n", line, why) }) {
		fmt.Println(game.Players[turn.Seat], turn.Dice, "in a known position:", turn.Board != nil)
	}
	// Output:
	// Ann 3-1 in a known position: true
	// Bob 6-5 in a known position: true
	// Ann 4-2 in a known position: true
	// line 7: "8/4 6/1" does not fit the dice 4-2
	// Bob 5-5 in a known position: false
}
