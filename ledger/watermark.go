package ledger

import (
	"encoding/binary"
	"hash/crc32"
	"os"
)

// watermarkFile says how many entries the stream has acknowledged.
const watermarkFile = "acknowledged"

// A watermark shows that a stream has lost its end, also where no checkpoint
// covers that yet. It is written after each block and never synced: it outlives
// a killed process, and after a power cut it is low, but never too high. So any
// failure to keep it only leaves the checkpoints as the evidence.
type watermark struct{ file *os.File }

func openWatermark(path string) watermark {
	file, _ := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600) // a nil file fails each call
	return watermark{file}
}

// set takes the stream's restored size too, since a restore starts the count again.
func (w watermark) set(restored, size int64) {
	record := make([]byte, 0, 8+8+crc32.Size)
	record = binary.BigEndian.AppendUint64(record, uint64(restored))
	record = binary.BigEndian.AppendUint64(record, uint64(size))
	_, _ = w.file.WriteAt(binary.BigEndian.AppendUint32(record, crc32.ChecksumIEEE(record)), 0)
}

// get returns 0 if nothing is known.
func (w watermark) get(restored int64) (size int64) {
	var record [8 + 8 + crc32.Size]byte
	if _, err := w.file.ReadAt(record[:], 0); err != nil ||
		binary.BigEndian.Uint32(record[16:]) != crc32.ChecksumIEEE(record[:16]) ||
		binary.BigEndian.Uint64(record[:]) != uint64(restored) {
		return 0
	}
	return int64(binary.BigEndian.Uint64(record[8:]))
}

func (w watermark) close() { _ = w.file.Close() }
