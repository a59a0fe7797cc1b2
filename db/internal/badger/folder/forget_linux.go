package folder

import "golang.org/x/sys/unix"

// Forget takes the pages that have been read out of the process's memory. They stay in the
// system's cache, and come back if they are read again.
func (m Mapping) Forget() {
	_ = unix.Madvise(m, unix.MADV_DONTNEED) // only advice
}
