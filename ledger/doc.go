// Package ledger turns game servers' commands into entries of the log, and
// signs it.
//
// A command takes one way. [Ledger.Submit] queues it. The sequencer completes
// it, judges it with package game, and appends it to the stream in a block with
// all else that gathered during the last write. On the stream's acknowledgement
// the entry goes to the archive and the caller gets its answer. Behind that,
// tiles are made durable, a checkpoint is signed and made durable, and only
// then do witnesses and readers see it.
//
// Several processes may share one stream. The one that holds the lease writes;
// the others follow the stream into archives of their own, and forward commands.
package ledger
