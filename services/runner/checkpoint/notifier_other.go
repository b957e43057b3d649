//go:build !linux

package checkpoint

// notifier has no means here. Windows and macOS tell of a change only some time after it, so silence would prove nothing.
type notifier struct{}

func newNotifier() *notifier                          { return nil }
func (*notifier) add(string, string) (ok, known bool) { return false, false }
func (*notifier) drain(*witness) (all bool)           { return false }
func (*notifier) close()                              {}
