package walk

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// Identify returns a file's identity and its number of hard links.
func Identify(path string, _ fs.FileInfo) (id Identity, links int, err error) {
	f, err := os.Open(path)
	if err != nil {
		return id, 0, err
	}
	var stat syscall.ByHandleFileInformation
	err = errors.Join(syscall.GetFileInformationByHandle(syscall.Handle(f.Fd()), &stat), f.Close())
	id = Identity{uint64(stat.VolumeSerialNumber), uint64(stat.FileIndexHigh)<<32 | uint64(stat.FileIndexLow)}
	return id, int(stat.NumberOfLinks), err
}
