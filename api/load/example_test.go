package load_test

import (
	"fmt"
	"time"

	"github.com/rollbook/rollbook/api/load"
)

func ExampleFigure() {
	figure := load.Figure{Entries: 200, Elapsed: time.Second / 2}
	for i := range 200 {
		figure.Latencies = append(figure.Latencies, time.Duration(i+1)*time.Millisecond)
	}
	fmt.Println(figure.Rate(), figure.Percentile(50), figure.Percentile(99))
	// Output: 400 100ms 198ms
}
