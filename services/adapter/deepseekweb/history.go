package deepseekweb

import (
	"crypto/sha256"
	_ "embed"
	"encoding/hex"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/segmentio/encoding/json"

	"github.com/muyu-harness/muyu/services/adapter/provider"
	"github.com/muyu-harness/muyu/services/adapter/textcalls"
)

type message struct{ Role, Content string }

func (m message) isReply() bool { return m.Role == "assistant" }

// history is a request's messages, with a name for each beginning of them.
type history struct {
	messages provider.Messages
	names    []string // names[n] is a hash of the first n messages
}

// spareNames is how many names of other histories a namer keeps.
const spareNames = 10_000

// namer remembers the names that it gave, since most of a request was in the one before, and a name needs its message decoded.
type namer struct {
	quick maphash.Hash
	given map[uint64]string // by a quick hash of the name before, and of the encoded message
}

// history keeps the names of sessions apart, and those of models, since a conversation's first message fixes its model.
func (n *namer) history(req provider.Request, modelType string) (history, error) {
	if n.given == nil || len(n.given) > req.Messages.Len()+spareNames {
		n.given = map[uint64]string{}
	}
	h := history{req.Messages, []string{chain(req.Session, message{Content: modelType})}}
	for encoded := range req.Messages.From(0) {
		n.quick.Reset()
		_, _ = n.quick.WriteString(h.name())
		_, _ = n.quick.Write(encoded)
		key := n.quick.Sum64()
		if n.given[key] == "" {
			var m message
			if err := json.Unmarshal(encoded, &m); err != nil {
				return history{}, err
			}
			n.given[key] = chain(h.name(), m)
		}
		h.names = append(h.names, n.given[key])
	}
	return h, nil
}

func (h history) name() string { return h.names[len(h.names)-1] }

func chain(before string, m message) string {
	if m.isReply() { // it comes back in the text protocol's own spelling
		m.Content = textcalls.Canonical(strings.TrimSpace(m.Content))
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %s", before, m.Role, m.Content))
	return hex.EncodeToString(sum[:16])
}

// nameWith is the name that the history will have in the next request, where the reply follows it.
func (h history) nameWith(reply string) string {
	return chain(h.name(), message{"assistant", reply})
}

//go:embed replay.md
var replay string

// prompt is the messages from an index on. The site knows no roles, so replies
// that it has not seen are set off by a tag, which no message can have foreseen.
func (h history) prompt(from int) string {
	var parts []string
	var messages []message
	for encoded := range h.messages.From(from) {
		var m message
		_ = json.Unmarshal(encoded, &m) // the namer has read it
		messages = append(messages, m)
	}
	tag, tagged := h.name()[:8], slices.ContainsFunc(messages, message.isReply)
	if tagged {
		parts = append(parts, strings.ReplaceAll(strings.TrimSpace(replay), "{tag}", tag))
	}
	for _, m := range messages {
		if tagged {
			m.Content = fmt.Sprintf("=== %s %s ===\n%s", m.Role, tag, m.Content)
		}
		parts = append(parts, m.Content)
	}
	return strings.Join(parts, "\n\n")
}
