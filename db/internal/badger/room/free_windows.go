package room

import (
	"math"

	"golang.org/x/sys/windows"
)

func free(dir string) (Amount, error) {
	path, err := windows.UTF16PtrFromString(dir)
	if err != nil {
		return Amount{}, err
	}
	var left uint64
	err = windows.GetDiskFreeSpaceEx(path, &left, nil, nil)
	return Amount{int64(left), math.MaxInt64}, err
}
