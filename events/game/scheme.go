package game

import "github.com/rollbook/rollbook/events"

// A scheme is a row of the table in section 2 of docs/protocol.md.
type scheme struct {
	perRoll    bool  // a draw covers one roll, which shows its seed
	anchored   bool  // a draw is anchored even if the server made none of its values
	leastValue int   // bytes
	ttl        int64 // seconds, where a command gives none
}

const (
	hour = 3600
	day  = 24 * hour
)

var schemes = map[events.Scheme]*scheme{
	events.SchemeSealed:         {perRoll: false, anchored: true, leastValue: 1, ttl: hour},
	events.SchemeLive:           {perRoll: true, anchored: false, leastValue: 16, ttl: hour},
	events.SchemeCorrespondence: {perRoll: true, anchored: true, leastValue: 1, ttl: 30 * day},
}
