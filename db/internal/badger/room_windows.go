package badger

import (
	"math"

	"golang.org/x/sys/windows"
)

func freeRoom(dir string) (room, error) {
	path, err := windows.UTF16PtrFromString(dir)
	if err != nil {
		return room{}, err
	}
	var free uint64
	err = windows.GetDiskFreeSpaceEx(path, &free, nil, nil)
	return room{int64(free), math.MaxInt64}, err
}
