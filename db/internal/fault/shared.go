package fault

import "errors"

// Errors of a store that several processes share. Package postgres exports them.
var (
	ErrUnavailable = errors.New("store is unavailable")
	ErrExpired     = errors.New("the transaction's snapshot is gone")
)
