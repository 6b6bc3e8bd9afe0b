package api

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/ledger/archive"
	"github.com/rollbook/rollbook/projector"
)

// The codes of problems that are about a request, not about a command.
const (
	CodeNotFound         events.Code = "not-found"
	CodeMethodNotAllowed events.Code = "method-not-allowed"
)

const problemType = "application/problem+json"

// refuseStatus returns the refusal for a status that the router or a library has chosen.
func refuseStatus(status int, detail string) *events.Refusal {
	code := events.CodeInvalid
	switch {
	case status == http.StatusNotFound:
		code = CodeNotFound
	case status == http.StatusMethodNotAllowed:
		code = CodeMethodNotAllowed
	case status == http.StatusTooManyRequests:
		return events.Refusef(events.CodeOverloaded, "%s", detail)
	case status >= http.StatusInternalServerError:
		return events.Refusef(events.CodeUnavailable, "%s", detail)
	}
	return &events.Refusal{Title: http.StatusText(status), Status: status, Code: code, Detail: detail}
}

func spellProblem(r *events.Refusal) []byte {
	text, _ := json.Marshal(r, jsontext.AllowInvalidUTF8(true)) // strings and integers cannot fail
	return text
}

func writeProblem(w http.ResponseWriter, r *events.Refusal) {
	text, header := spellProblem(r), w.Header()
	header.Set("Content-Type", problemType)
	header.Set("Content-Length", strconv.Itoa(len(text)))
	header.Set("Cache-Control", "no-store")
	header.Set("Access-Control-Expose-Headers", "*")
	header.Del("Content-Encoding")
	if r.RetryAfter > 0 {
		header.Set("Retry-After", strconv.Itoa(r.RetryAfter))
	}
	if r.Status == http.StatusUnauthorized {
		header.Set("WWW-Authenticate", "Bearer")
	}
	w.WriteHeader(r.Status)
	_, _ = w.Write(text) // nobody is left to tell
}

// explain turns the error of a read into a refusal. An error that it does not know
// may name a path or a host, and so goes to the log alone.
func (a *API) explain(err error) *events.Refusal {
	if refusal, ok := errors.AsType[*events.Refusal](err); ok {
		return refusal
	}
	switch {
	case errors.Is(err, archive.ErrUnknownGame):
		return events.Refusef(events.CodeUnknownGame, "this log has no such game: a game's id is the i of its seal")
	case errors.Is(err, archive.ErrUnpublished):
		return events.Refusef(events.CodeUnavailable, "no checkpoint covers this game yet; try again")
	case errors.Is(err, projector.ErrUnknownMatch):
		return refuseStatus(http.StatusNotFound, err.Error())
	case errors.Is(err, projector.ErrInvalid):
		return events.Refusef(events.CodeInvalid, "%v", err)
	case errors.Is(err, projector.ErrUnavailable):
		return events.Refusef(events.CodeUnavailable, "search and statistics need Postgres, which is off, away or still starting; games and records are served all the same")
	case !errors.Is(err, context.Canceled):
		a.metrics.complain.Do(func() { a.config.Log.Error("a read failed", "error", err) })
	}
	return events.Refusef(events.CodeUnavailable, "the log cannot be read just now; try again")
}

// A humaProblem is a refusal on its way through huma.
type humaProblem struct{ *events.Refusal }

func (p humaProblem) GetStatus() int { return p.Status }

// refusalOf returns the refusal that an error which huma is about to write stands for, if body is one.
func refusalOf(body any) *events.Refusal {
	switch body := body.(type) {
	case humaProblem:
		return body.Refusal
	case *huma.ErrorModel:
		var flaws []string
		for _, flaw := range body.Errors {
			flaws = append(flaws, flaw.Location+": "+flaw.Message)
		}
		detail := cmp.Or(strings.Join(flaws, "; "), body.Detail) + "; " + openAPIPath + " lists the parameters"
		if body.Status == http.StatusUnprocessableEntity { // which is kept for broken rules
			return refuseStatus(http.StatusBadRequest, detail)
		}
		return refuseStatus(body.Status, detail)
	}
	return nil
}
