package tiles

import "context"

// Policy is [Reader.Policy] of the copy that t is read from. No tree covers that file.
func (t *Tree) Policy(ctx context.Context) ([]byte, error) { return t.reader.Policy(ctx) }
