package heif

// HasOwnVersions reports whether the AVIF module is the one that this module's go.mod names.
func HasOwnVersions() bool { return libaomModule != nil }
