package deepseekweb

import (
	"testing"

	"github.com/muyu-harness/muyu/services/adapter/provider"
)

// Names are stored, so they must not depend on what the namer has seen, nor change between versions.
func TestNameOfAHistory(t *testing.T) {
	short := provider.Request{Session: "s"}
	short.Messages.Add(provider.UserMessage("木鱼"))
	long := short
	long.Messages.Add(provider.Message{Role: "assistant", Content: provider.Text(" Yes.").JSON()})
	var n namer
	name := func(req provider.Request, modelType string) string {
		h, err := n.history(req, modelType)
		if err != nil {
			t.Fatal(err)
		}
		return h.name()
	}
	const want = "c259ea5b510f2d48e613aa19f0ed6c66"
	first, other := name(short, "default"), long
	other.Session = "t"
	same(t, []any{name(long, "default"), name(other, "default") == want}, want, false)
	same(t, []any{name(long, "default"), name(short, "default"), name(long, "expert") == want, name(long, "default")}, want, first, false, want)
}
