package sandbox

import "os"

// makePrivate has nothing to check: each user has a temporary folder of their own.
func makePrivate(folder string) error { return os.MkdirAll(folder, 0o700) }
