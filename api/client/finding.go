package client

import "strings"

// A Finding is something that a device has to tell its player.
type Finding struct {
	Kind  FindingKind `json:"kind"`
	Entry int64       `json:"entry"` // the index of the entry that gave rise to it
	// Detail says in English what was seen. An app words the Kind in its player's language.
	Detail string `json:"detail"`
}

// A FindingKind is an alarm or a notice.
type FindingKind string

// An alarm is what no honest game server causes. The first one stops the table for good.
const (
	AlarmTerms      FindingKind = "alarm/terms"       // the seal is not what was agreed
	AlarmSecondSeal FindingKind = "alarm/second-seal" // the game was sealed again
	AlarmRewritten  FindingKind = "alarm/rewritten"   // an entry contradicts one that came before
	AlarmAfterValue FindingKind = "alarm/after-value" // a double came when the server could know the roll
	AlarmForged     FindingKind = "alarm/forged"      // a step of this seat is not one that it sent
	AlarmFault      FindingKind = "alarm/fault"       // an entry breaks the protocol, as wrong dice do
	AlarmRecord     FindingKind = "alarm/record"      // the log has another game than the device was shown
)

// A notice is what a bad connection causes too. Many of them are a sign.
const (
	NoticeLate       FindingKind = "notice/late"        // a round was not seen to be named before it was out
	NoticeReplaced   FindingKind = "notice/replaced"    // the server's value stands in place of one that was sent
	NoticeLostDouble FindingKind = "notice/lost-double" // play went on without a double that was sent
	NoticeUnrolled   FindingKind = "notice/unrolled"    // the game ended in place of a roll that the server could know
	NoticeWithheld   FindingKind = "notice/withheld"    // the game lapsed, and its seed has not come
)

// IsAlarm tells an alarm from a notice.
func (f *Finding) IsAlarm() bool { return strings.HasPrefix(string(f.Kind), "alarm/") }

func (f *Finding) Error() string { return string(f.Kind) + ": " + f.Detail }
