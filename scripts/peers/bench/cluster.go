//go:build unix

package main

import (
	"github.com/rollbook/rollbook/api/load"
	"github.com/rollbook/rollbook/internal/natscluster"
)

// cluster has all three NATS nodes share this machine's cores and disk.
func (b *bench) cluster() {
	loads := []struct {
		name string
		load.Load
	}{{"1 connection", load.Load{Callers: 1}}, {"64 connections", load.Load{Callers: 64}}, {"1,024 in flight in arrays", arrays}}
	measure := func(env []string) (rates []float64) {
		s := b.newSite()
		defer s.close()
		s.env = env
		s.serve("--postgres", "off")
		c := s.dial(s.url)
		defer c.Close()
		for _, l := range loads {
			rates = append(rates, b.median(l.name, s.target(c).rolls(l.Load)))
		}
		return rates
	}
	single := measure(nil)
	nodes := must(natscluster.Start(b, natscluster.Config{Root: ".", Dir: b.folder()}))
	defer nodes.Close()
	replicated := measure(nodes.Env())

	table("rolls a second over HTTP", "embedded NATS", "three replicas", "ratio")
	for i, l := range loads {
		row(l.name, count(single[i]), count(replicated[i]), digits(replicated[i]/single[i])+"×")
	}
}
