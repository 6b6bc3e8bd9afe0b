package projector

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestThePacerRestsOnlyWhileTheLogGrowsFast(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var rate int64
		size, grown := int64(1e9), time.Now()
		p := pacer{size: func() int64 {
			size, grown = size+rate*time.Since(grown).Milliseconds()/1000, time.Now()
			return size
		}}
		for _, c := range []struct {
			rate int64
			rest time.Duration
		}{{0, 0}, {busyRate / 2, 0}, {2 * busyRate, restRatio * 10 * time.Millisecond}, {0, 0}} {
			rate = c.rate
			p.begin()
			var rested time.Duration
			for range 200 {
				time.Sleep(10 * time.Millisecond)
				worked := time.Now()
				p.rest(t.Context())
				rested = time.Since(worked)
			}
			if rested != c.rest {
				t.Errorf("at %d entries a second it rests for %v, not %v", rate, rested, c.rest)
			}
		}
	})
}
