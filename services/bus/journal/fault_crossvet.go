//go:build !cgo

package journal

func causeOf(err error) error { return err }
