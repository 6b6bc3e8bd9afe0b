package ledger

import (
	"context"
	"log/slog"
)

// A trouble logs when a job that is tried again and again starts to fail, and
// when it works again, rather than each try. It is not safe for concurrent use.
type trouble struct {
	log     *slog.Logger
	job     string
	failing bool
}

func (l *Ledger) trouble(job string) *trouble { return &trouble{log: l.log, job: job} }

func (t *trouble) note(ctx context.Context, err error) {
	switch {
	case ctx.Err() != nil:
		return
	case err != nil && !t.failing:
		t.log.Warn(t.job+" fails, and will be tried again", "error", err)
	case err != nil:
		t.log.Debug(t.job+" still fails", "error", err)
	case t.failing:
		t.log.Info(t.job + " works again")
	}
	t.failing = err != nil
}
