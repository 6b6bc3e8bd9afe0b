package backgammon_test

import (
	"fmt"
	"log"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/backgammon"
)

func Example() {
	board := backgammon.Start()
	play, err := board.Parse(0, events.Dice{5, 6}, "24/13")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(play, board.Format(0, play))
	fmt.Println(board.Play(0, events.Dice{5, 6}, play))

	fmt.Println(board.Hitting(1).Ways(), "of 36 rolls hit the checker that stayed behind")
	_, err = board.Parse(1, events.Dice{5, 5}, "24/19(2) 13/8(2)")
	fmt.Println(err)
	// Output:
	// [[24,18],[18,13]] 24/18 18/13
	// <nil>
	// 22 of 36 rolls hit the checker that stayed behind
	// 24/19 cannot be played: the opponent holds point 19
}
