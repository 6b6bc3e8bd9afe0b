package api

import (
	"context"

	"github.com/rollbook/rollbook/events"
)

type health struct {
	Status string `enum:"ok" json:"status"`
}

func (a *API) health(context.Context, *struct{}) (*answer[health], error) {
	return respond(health{"ok"}, nil)
}

type readiness struct {
	Status   string   `enum:"ready"                                          json:"status"`
	Role     string   `doc:"A follower forwards commands to the writer."     enum:"writer,follower,mirror" json:"role"`
	Size     int64    `doc:"How many entries this process has."              json:"size"`
	Warnings []string `doc:"What is degraded, although commands are taken." json:"warnings,omitempty"`
}

func (a *API) readiness(context.Context, *struct{}) (*answer[readiness], error) {
	if a.stopping.Err() != nil {
		return nil, events.Refusef(events.CodeUnavailable, "not ready: the process is stopping")
	}
	state := readiness{Status: "ready", Role: "mirror", Size: a.config.Archive.Size()}
	if l := a.config.Ledger; l != nil {
		if err := l.Ready(); err != nil {
			return nil, events.Refusef(events.CodeUnavailable, "not ready: %v", err)
		}
		if state.Role, state.Warnings = "follower", l.Warnings(); l.Writing() {
			state.Role = "writer"
		}
	}
	return respond(state, nil)
}
