package durable

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

func wantFile(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Fatalf("%s has %q, %v; want %q", path, got, err, want)
	}
}

func wantNames(t *testing.T, dir string, want int) {
	t.Helper()
	if files, err := os.ReadDir(dir); err != nil || len(files) != want {
		t.Fatalf("%s has %v, %v; want %d names", dir, files, err, want)
	}
}

func TestWriteFileReplacesContentAndMode(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a", "b")
	if err := MkdirAll(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(dir, "key")
	if err := WriteFile(path, []byte("a longer first"), 0o644); err != nil {
		t.Fatal(err)
	}
	if err := WriteFile(path, []byte("second"), 0o600); err != nil {
		t.Fatal(err)
	}
	wantFile(t, path, "second")
	wantNames(t, dir, 1)
	if info, _ := os.Stat(path); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the mode is %v", info.Mode())
	}
}

func TestWriteFilesMakesFoldersOverSeveralGroups(t *testing.T) {
	dir := t.TempDir()
	files := make([]File, groupSize+3)
	for i := range files {
		files[i] = File{filepath.Join(dir, fmt.Sprint(i%3), "x", fmt.Sprint(i)), fmt.Append(nil, i)}
	}
	if err := WriteFiles(files); err != nil {
		t.Fatal(err)
	}
	for _, f := range files {
		wantFile(t, f.Path, string(f.Data))
	}
}

func TestAFileInTheWayIsKept(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "file")
	if err := WriteFile(path, []byte("kept"), 0o600); err != nil {
		t.Fatal(err)
	}
	if MkdirAll(path, 0o700) == nil || MkdirAll(filepath.Join(path, "below"), 0o700) == nil {
		t.Error("a folder was made in a file's place")
	}
	wantFile(t, path, "kept")
}

func TestAFailedWriteLeavesNoDraft(t *testing.T) {
	dir := t.TempDir()
	taken := filepath.Join(dir, "taken")
	if err := MkdirAll(filepath.Join(taken, "full"), 0o700); err != nil {
		t.Fatal(err)
	}
	if WriteFile(taken, nil, 0o600) == nil {
		t.Error("a file replaced a folder")
	}
	wantNames(t, dir, 1)
}
