// Package monitor audits a log for as long as it runs. It remembers where it
// stopped, writes a line of JSON for each finding, and keeps metrics.
package monitor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/ledger/audit"
	"github.com/rollbook/rollbook/ledger/tiles"
)

// A Config says what to watch and whom to tell. Only Metrics and Progress may be nil.
type Config struct {
	Reader   *tiles.Reader
	Trust    trust.Trust
	State    string        // the file that remembers where the audit is
	Every    time.Duration // the pause between two looks at the checkpoint
	Findings io.Writer     // gets a line of JSON for each failed game, and for a fault of the log
	Log      *slog.Logger
	Metrics  prometheus.Registerer
	Progress func(done, total int64)
}

type monitor struct {
	Config
	audit   *audit.Audit // nil until the state is loaded
	metrics *metrics

	saved    int64     // entries that the state covers
	nextSave time.Time // the earliest, unless there is a finding
	verdict  verify.Verdict
	trouble  string // what kept the last look from ending
}

// A fatal error is one of the monitor's own, which no later look can get past.
type fatal struct{ error }

// Run watches until ctx ends, and then returns nil. It ends early at a fault of
// the log, at an upgrade, or if it cannot read the log at its start. Later, a
// source that is away or behind is waited for. A finding is written before it is
// saved, so after a crash it may come twice but is never lost.
func Run(ctx context.Context, c Config) error {
	m := &monitor{Config: c, metrics: newMetrics(c.Metrics)}
	if _, err := c.Reader.Checkpoint(ctx); err != nil {
		return err
	}
	for {
		err := m.look(ctx)
		if ctx.Err() != nil {
			return m.save()
		}
		if err = m.settle(err); err != nil {
			return errors.Join(err, m.save())
		}
		select {
		case <-ctx.Done():
			return m.save()
		case <-time.After(c.Every):
		}
	}
}

func (m *monitor) look(ctx context.Context) error {
	if m.audit == nil {
		if err := m.load(ctx); err != nil {
			return err
		}
	}
	report, err := m.audit.Run(ctx)
	m.metrics.set(report, err == nil)
	if err != nil {
		return err
	}
	if report.Verdict != m.verdict {
		m.verdict = report.Verdict
		m.Log.Info("following the log", "verdict", report.Verdict, "entries", report.Size, "failed_games", report.Games.Failed,
			"pinned", report.Pinned, "chain_trusted", report.Trusted, "quorum", report.Quorum)
	}
	return m.saveIfDue()
}

func (m *monitor) load(ctx context.Context) error {
	options := audit.Options{Trust: m.Trust, Finding: m.found, Batch: m.advanced}
	a := audit.New(m.Reader, options)
	switch err := a.Load(ctx, m.State); {
	case errors.Is(err, verify.ErrOtherTrust):
		m.Log.Warn("checking the log again from its start", "reason", err)
	case errors.Is(err, verify.ErrDamaged), errors.Is(err, audit.ErrOtherLog):
		return fatal{fmt.Errorf("%s: %w; name another state file, or delete this one to start again", m.State, err)}
	case err != nil:
		return err
	}
	m.audit, m.saved = a, a.Size()
	m.Log.Info("auditing", "log", m.Reader.String(), "from", a.Size(), "state", m.State)
	return nil
}

// settle returns the error of a look if it ends the watch, and else only notes it.
func (m *monitor) settle(err error) error {
	fault := events.AsFault(err)
	_, own := errors.AsType[fatal](err)
	switch {
	case fault != nil:
		return errors.Join(err, m.write(faultLine(fault, err)))
	case own, errors.Is(err, verify.ErrUpgraded):
		return err
	case err != nil:
		m.metrics.errors.Inc()
		if err.Error() != m.trouble {
			m.Log.Warn("cannot go on for now; trying again", "error", err)
		}
		m.trouble = err.Error()
	case m.trouble != "":
		m.Log.Info("the log can be read again")
		m.trouble = ""
	}
	return nil
}

// faultLine holds both checkpoints of a fork, since together they are its evidence.
func faultLine(fault *events.Fault, err error) any {
	line := struct {
		verify.FaultJSON
		Checkpoints []string `json:"checkpoints,omitzero"`
	}{FaultJSON: verify.NewFaultJSON(fault)}
	if fork, ok := errors.AsType[*audit.Fork](err); ok {
		line.Checkpoints = []string{string(fork.Held.Note), string(fork.Seen.Note)}
	}
	return line
}

func (m *monitor) found(f audit.Finding) error {
	m.metrics.findings.WithLabelValues(string(f.Fault)).Inc()
	m.nextSave = time.Time{}
	if err := m.write(f); err != nil {
		m.saved = m.audit.Size() // a save now would lose the finding
		return err
	}
	return nil
}

func (m *monitor) write(finding any) error {
	line, err := json.Marshal(finding)
	if err == nil {
		_, err = m.Findings.Write(append(line, '\n'))
	}
	if err != nil {
		return fatal{fmt.Errorf("writing a finding: %w", err)}
	}
	return nil
}

func (m *monitor) advanced(done, total int64) error {
	m.metrics.checked.Set(float64(done))
	m.metrics.size.Set(float64(total))
	if m.Progress != nil {
		m.Progress(done, total)
	}
	return m.saveIfDue()
}

func (m *monitor) saveIfDue() error {
	if time.Now().Before(m.nextSave) {
		return nil
	}
	return m.save()
}

// savingShare is the inverse of the share of its time that a monitor spends on
// saving, however large its state grows.
const savingShare = 50

func (m *monitor) save() error {
	if m.audit == nil || m.audit.Size() == m.saved {
		return nil
	}
	m.saved = m.audit.Size()
	start := time.Now()
	if err := m.audit.Save(m.State); err != nil {
		return fatal{fmt.Errorf("saving where the audit is: %w", err)}
	}
	m.nextSave = time.Now().Add(savingShare * time.Since(start))
	return nil
}
