// Package version says which release of Muyu this is.
package version

// Version is the release's number, as MAJOR.MINOR.PATCH.
const Version = "0.2.0"
