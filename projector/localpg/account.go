//go:build unix

package localpg

import (
	"errors"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
)

// chooseAccount returns the user that runs Postgres, which refuses to run as
// root: the owner of the data folder if it has one other than root, or else the
// user postgres. It returns nil if this process is an ordinary user's.
func chooseAccount(data string) (*syscall.Credential, error) {
	if os.Geteuid() != 0 {
		return nil, nil //nolint:nilnil // as in os/exec, nil is this process's own user
	}
	if owner := ownerOf(data); owner.Uid != 0 {
		return owner, nil
	}
	u, err := user.Lookup("postgres")
	if err != nil {
		return nil, &UnavailableError{"Postgres is not installed with a user postgres, which it needs under root", howToInstall}
	}
	uid, uidErr := strconv.ParseUint(u.Uid, 10, 32)
	gid, gidErr := strconv.ParseUint(u.Gid, 10, 32)
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, errors.Join(uidErr, gidErr)
}

// ownerOf returns a file's owner, or root if there is no such file.
func ownerOf(path string) *syscall.Credential {
	var stat syscall.Stat_t
	if syscall.Stat(path, &stat) != nil {
		return &syscall.Credential{}
	}
	return &syscall.Credential{Uid: stat.Uid, Gid: stat.Gid}
}

// handOver gives the account a data folder that root has just made or copied.
// The folder itself goes last, so the account can plant no link in the way of
// the walk, and a crash leaves the job to be done again.
func handOver(data string, account *syscall.Credential) error {
	if account == nil || ownerOf(data).Uid == account.Uid {
		return nil
	}
	var paths []string
	err := filepath.WalkDir(data, func(path string, _ fs.DirEntry, err error) error {
		paths = append(paths, path)
		return err
	})
	if err != nil {
		return err
	}
	for _, path := range slices.Backward(paths) {
		if err := os.Lchown(path, int(account.Uid), int(account.Gid)); err != nil {
			return err
		}
	}
	return nil
}
