package durable

import (
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"
)

// A File is a path and what it is to hold.
type File struct {
	Path string
	Data []byte
}

const (
	groupSize   = 128 // files that are open at once
	concurrency = 8   // syncs that wait for the disk at once
)

// WriteFiles is [WriteFile] for many files that anyone may read, at a fraction
// of the cost, and makes their folders. After an error any of them may be new.
func WriteFiles(files []File) error {
	dirs := map[string]bool{}
	for _, f := range files {
		dirs[filepath.Dir(f.Path)] = true
	}
	for dir := range dirs {
		if err := MkdirAll(dir, 0o755); err != nil {
			return err
		}
	}
	for group := range slices.Chunk(files, groupSize) {
		if err := writeGroup(group, 0o644); err != nil {
			return err
		}
	}
	return each(slices.Collect(maps.Keys(dirs)), SyncDir)
}

// writeGroup writes all files before it syncs any, so that they share the file
// system's commits.
func writeGroup(files []File, perm fs.FileMode) error {
	drafts := make([]draft, 0, len(files))
	for _, f := range files {
		d, err := newDraft(f, perm)
		if err != nil {
			for _, d := range drafts {
				d.discard()
			}
			return err
		}
		drafts = append(drafts, d)
	}
	finish := syncTogether(drafts)
	return each(drafts, func(d draft) error { return d.commit(finish) })
}

// each runs do for every item, even after an error.
func each[T any](items []T, do func(T) error) error {
	var g errgroup.Group
	g.SetLimit(concurrency)
	for _, item := range items {
		g.Go(func() error { return do(item) })
	}
	return g.Wait()
}
