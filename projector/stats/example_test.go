package stats_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/rollbook/rollbook/projector/mat"
	"github.com/rollbook/rollbook/projector/stats"
)

func ExampleCollector() {
	// In each of 20 games Bob answers the opening with 6-6.
	const game = " Game 1\n Ann : 0   Bob : 0\n  1) 31: 8/5 6/5   66: 24/18(2) 13/7(2)\n"
	games, err := mat.Read(strings.NewReader(strings.Repeat(game, 20)))
	if err != nil {
		log.Fatal(err)
	}
	c := stats.NewCollector(stats.Query{Player: "Bob"})
	if err := c.AddTranscript("club.mat", games); err != nil {
		log.Fatal(err)
	}
	report := c.Report()
	fmt.Println(report.State)
	fmt.Println(report.Overall.Result(stats.TestDoubles).Sentence)
	// Output:
	// alarm
	// Doubles came in 100.00% of 20 rolls; fair dice give about 16.67%, from 0.00% to 58.60%. That is too high to be chance.
}
