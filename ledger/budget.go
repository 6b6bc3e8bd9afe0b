package ledger

import "sync"

// A budget counts the commands that are in some stage, in all and for each game server.
type budget struct {
	most, share int

	mu    sync.Mutex
	total int
	held  map[string]int
}

func newBudget(l Limits) *budget {
	return &budget{most: l.Queue, share: l.Share, held: map[string]int{}}
}

// take reports whether n more fit. A server that holds nothing always gets one
// request in, so that no flood by others shuts it out and no array is too long
// for a small limit.
func (b *budget) take(server string, n int) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.fits(server, n) {
		return false
	}
	b.held[server] += n
	b.total += n
	return true
}

func (b *budget) fits(server string, n int) bool {
	held := b.held[server]
	return held <= 0 || held+n <= b.share && b.total+n <= b.most
}

// HasRoom reports whether [Ledger.Submit] would now take so many commands of a game server.
func (l *Ledger) HasRoom(server Server, commands int) bool {
	l.queued.mu.Lock()
	defer l.queued.mu.Unlock()
	return l.queued.fits(server.Name, commands)
}

// add counts n more, or fewer, whatever the limits.
func (b *budget) add(server string, n int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.held[server] += n
	b.total += n
}

func (b *budget) size() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.total
}
