package deepseekweb

import (
	"crypto/sha256"
	_ "embed"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/muyu-harness/muyu/services/adapter/textcalls"
)

type message struct{ Role, Content string }

func (m message) isReply() bool { return m.Role == "assistant" }

// history is a request's messages, with a name for each beginning of them.
type history struct {
	messages []message
	names    []string // names[n] is a hash of the first n messages
}

// newHistory keeps the names of sessions apart, and those of models, since a conversation's first message fixes its model.
func newHistory(session, modelType string, messages []message) history {
	h := history{messages: messages, names: []string{chain(session, message{Content: modelType})}}
	for i, m := range messages {
		h.names = append(h.names, chain(h.names[i], m))
	}
	return h
}

func chain(before string, m message) string {
	if m.isReply() { // it comes back in the text protocol's own spelling
		m.Content = textcalls.Canonical(strings.TrimSpace(m.Content))
	}
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %q %s", before, m.Role, m.Content)
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

// nameWith is the name that the history will have in the next request, where the reply follows it.
func (h history) nameWith(reply string) string {
	return chain(h.names[len(h.messages)], message{"assistant", reply})
}

//go:embed replay.md
var replay string

// prompt is the messages from an index on. The site knows no roles, so replies
// that it has not seen are set off by a tag, which no message can have foreseen.
func (h history) prompt(from int) string {
	var parts []string
	tag, tagged := h.names[len(h.messages)][:8], slices.ContainsFunc(h.messages[from:], message.isReply)
	if tagged {
		parts = append(parts, strings.ReplaceAll(strings.TrimSpace(replay), "{tag}", tag))
	}
	for _, m := range h.messages[from:] {
		if tagged {
			m.Content = fmt.Sprintf("=== %s %s ===\n%s", m.Role, tag, m.Content)
		}
		parts = append(parts, m.Content)
	}
	return strings.Join(parts, "\n\n")
}
