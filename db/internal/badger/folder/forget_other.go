//go:build !linux

package folder

// Forget does nothing on this system.
func (Mapping) Forget() {}
