package fault

import "errors"

// Errors of a store that several processes share. Package postgres exports them.
var (
	ErrUnavailable = errors.New("store is unavailable")
	ErrInDoubt     = errors.New("the commit may or may not have been made")
	ErrExpired     = errors.New("the transaction's snapshot is gone")
)
