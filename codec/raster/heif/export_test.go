package heif

// HasOwnVersions reports whether the modules are those that this module's go.mod names.
func HasOwnVersions() bool { return libheifModule != nil && libaomModule != nil }
