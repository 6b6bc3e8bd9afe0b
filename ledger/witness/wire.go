// Package witness speaks C2SP tlog-witness from both sides. A [Group] has a
// log's checkpoints cosigned by the witnesses of a policy, and a [Server] is such
// a witness: it cosigns a log's checkpoints for as long as that log only grows.
package witness

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/tlog"
)

const (
	addPath      = "/add-checkpoint"
	sizeType     = "text/x.tlog.size"
	longestProof = 63
	largestBody  = 64 << 10 // room for a dozen ML-DSA signatures, which are passed over
)

// A request is the body of a call of add-checkpoint.
type request struct {
	old   int64 // the size that the witness is thought to hold
	proof tlog.TreeProof
	note  []byte
}

func (r request) format() []byte {
	body := fmt.Appendf(nil, "old %d\n", r.old)
	for _, hash := range r.proof {
		body = fmt.Appendln(body, hash)
	}
	return append(append(body, '\n'), r.note...)
}

// parseRequest proves its input canonical by formatting it again.
func parseRequest(body []byte) (request, error) {
	head, signed, _ := bytes.Cut(body, []byte("\n\n"))
	lines := strings.Split(string(head), "\n")
	if len(lines)-1 > longestProof {
		return request{}, fmt.Errorf("a proof has at most %d lines", longestProof)
	}
	// What does not parse is left at a value that is spelled otherwise.
	r := request{note: signed}
	r.old, _ = strconv.ParseInt(strings.TrimPrefix(lines[0], "old "), 10, 64)
	for _, line := range lines[1:] {
		hash, _ := tlog.ParseHash(line)
		r.proof = append(r.proof, hash)
	}
	if r.old < 0 || !bytes.Equal(r.format(), body) {
		return request{}, errors.New(`expected "old SIZE", a proof's hashes in base64, an empty line and a checkpoint`)
	}
	return r, nil
}

// A conflict is the size that a witness holds, where a request named another.
type conflict int64

func (c conflict) Error() string { return fmt.Sprintf("it holds a tree of size %d", int64(c)) }
