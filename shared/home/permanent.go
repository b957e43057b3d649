package home

import "os"

// Permanent is the lock that `muyu up` holds.
const Permanent = "up"

// Lasting reports whether this service's stack goes on when its clients have
// left: `muyu up` keeps it, or something other than Muyu supervises it.
func (d Dir) Lasting() bool { return os.Getenv(RunVariable) == "" || d.Locked(Permanent) }
