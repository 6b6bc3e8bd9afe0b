package client

import (
	"errors"
	"fmt"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/events/verify"
)

// CheckRecord is the device's last check: that the log has the very game that the
// player was shown. The record may come from anywhere, if the policy names the
// log; with a nil policy, fetch it from the ledger and not from the game server.
//
// A damaged copy, or one that ends before the table does, is an error but no
// alarm: fetch it again. A record that goes further is received like any entries.
func (t *Table) CheckRecord(text []byte, policy *trust.Policy) (verify.Result, error) {
	record, err := verify.ParseRecord(text)
	if err != nil {
		return verify.Result{}, err
	}
	result := verify.Check(record, trust.Trust{Policy: policy, Chains: []events.Hash{t.device.config.Chain.Hash}})
	if result.Game == nil {
		return result, fmt.Errorf("this is no true copy of a record of the log: %w", result.Fault)
	}
	entries, err := record.Parse()
	if err == nil {
		err = t.compare(entries, result.Fault)
	}
	if alarm := t.Wait(); alarm != nil {
		err = alarm
	}
	return result, err
}

func (t *Table) compare(logged []*events.Entry, fault *events.Fault) error {
	t.mu.Lock()
	defer t.release()
	shown := t.history.entries
	for i, e := range logged[:min(len(logged), len(shown))] {
		if e.Hash != shown[i].Hash {
			t.find(AlarmRecord, shown[i].I, "the player was shown %s, but the log has %s", describe(shown[i]), describe(e))
			break
		}
	}
	if fault != nil {
		t.find(AlarmFault, fault.Entry, "%v", fault)
	}
	err := t.receive(logged)
	if len(logged) < len(shown) {
		err = errors.New("the record ends before the game that was shown does; fetch it again")
	}
	return errors.Join(t.settle(), err)
}

func describe(e *events.Entry) string {
	if e.Kind == events.KindRoll {
		return fmt.Sprintf("roll %d as %v in entry %d", e.N, e.Dice, e.I)
	}
	return fmt.Sprintf("a %s with the hash %.8s in entry %d", e.Kind, e.Hash, e.I)
}
