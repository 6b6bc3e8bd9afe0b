package events

import "fmt"

// An Answer is what a ledger says to one [Command]: its entry, or a refusal.
type Answer struct {
	Entry *Entry `json:"entry,omitzero"`
	// Anchor comes with the first roll of an anchored draw.
	Anchor *Entry   `json:"anchor,omitzero"`
	Error  *Refusal `json:"error,omitzero"`
}

// Reasons to refuse a command that are not faults.
const (
	CodeInvalid       Code = "invalid"
	CodeUnauthorized  Code = "unauthorized"
	CodeForbidden     Code = "forbidden"
	CodeUnknownGame   Code = "unknown-game"
	CodeConflict      Code = "conflict"
	CodeTooLarge      Code = "too-large"
	CodeSkipped       Code = "skipped"
	CodeOverloaded    Code = "overloaded"
	CodeAnchorPending Code = "anchor-pending"
	CodeUnavailable   Code = "unavailable"
)

// A Refusal is an RFC 9457 problem with a code.
type Refusal struct {
	Title  string `json:"title"`
	Status int    `json:"status"`
	Code   Code   `json:"code"`
	Detail string `json:"detail"`
	// RetryAfter is the seconds after which the same command may succeed, or 0 if it never will.
	RetryAfter int `json:"retry_after,omitzero"`
}

// problems holds each code's HTTP status, with that status's phrase as the
// title, as RFC 9457, section 4.2.1 asks of a problem with no type.
var problems = map[Code]Refusal{
	CodeInvalid:       {Status: 400, Title: "Bad Request"},
	CodeUnauthorized:  {Status: 401, Title: "Unauthorized"},
	CodeForbidden:     {Status: 403, Title: "Forbidden"},
	CodeUnknownGame:   {Status: 404, Title: "Not Found"},
	CodeConflict:      {Status: 409, Title: "Conflict"},
	CodeTooLarge:      {Status: 413, Title: "Content Too Large"},
	CodeSkipped:       {Status: 424, Title: "Failed Dependency"},
	CodeOverloaded:    {Status: 429, Title: "Too Many Requests", RetryAfter: 1},
	CodeAnchorPending: {Status: 503, Title: "Service Unavailable", RetryAfter: 1},
	CodeUnavailable:   {Status: 503, Title: "Service Unavailable", RetryAfter: 1},
}

// Refusef returns a refusal with the status that its code has.
func Refusef(code Code, format string, args ...any) *Refusal {
	r, ok := problems[code]
	if !ok {
		r = Refusal{Status: 422, Title: "Unprocessable Content"}
	}
	r.Code, r.Detail = code, fmt.Sprintf(format, args...)
	return &r
}

func (r *Refusal) Error() string { return string(r.Code) + ": " + r.Detail }

// Temporary reports whether the same command should be sent again.
func (r *Refusal) Temporary() bool { return problems[r.Code].RetryAfter > 0 }
