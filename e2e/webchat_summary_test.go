package e2e

import "testing"

func TestWebChatSummarisesWithoutSearching(t *testing.T) {
	s, c := onWebChat(t, "")
	s.ok("run", "a private task")
	s.ok("run", "--continue", "/compact")
	summary := c.received()[1]
	wantText(t, summary.Prompt, "a private task")
	wantEqual(t, "the site's search", summary.Search, false)
}
