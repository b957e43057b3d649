package deepseekweb

import (
	"slices"
	"time"
)

// maxLinks is about twice the number of conversations that can be taken up again.
const maxLinks = 2000

// memory is what outlasts the adapter. It holds ids and hashes, and no text of a conversation.
type memory struct {
	Links []link `json:"links,omitempty"` // the oldest first
	// Writing is a reply that the site may still be writing. It is stopped before another is asked for.
	Writing place `json:"writing,omitzero"`
	Halt    halt  `json:"halt,omitzero"`
}

// place is a reply in a conversation on the site. Message is 0 in one that has none yet.
type place struct {
	Chat    string `json:"chat"`
	Message int64  `json:"message"`
}

// link says where a history has got to.
type link struct {
	History string `json:"history"`
	place
}

// halt is why nothing is sent. With no Until, it lasts until the user signs in again.
type halt struct {
	Reason string    `json:"reason"`
	Until  time.Time `json:"until,omitzero"`
}

func (h halt) holds() bool { return h.Reason != "" && (h.Until.IsZero() || time.Now().Before(h.Until)) }

// find returns the link of the longest beginning of h that the site has, and
// how many messages that is. At least one message is left to send.
func (m *memory) find(h history) (link, int) {
	byHistory := make(map[string]link, len(m.Links))
	for _, l := range m.Links {
		byHistory[l.History] = l
	}
	for n := h.messages.Len() - 1; n >= 0; n-- {
		if l, ok := byHistory[h.names[n]]; ok {
			return l, n
		}
	}
	return link{}, 0
}

// advance records a reply. Its parent is kept too, since the reply may never reach the log.
func (m *memory) advance(parent, next link) {
	m.Links = slices.DeleteFunc(m.Links, func(l link) bool {
		return l.History == next.History || l.Chat == next.Chat && (l != parent || l.Message == 0)
	})
	m.Links = append(m.Links[max(0, len(m.Links)+1-maxLinks):], next)
}

func (m *memory) forget(chat string) {
	m.Links = slices.DeleteFunc(m.Links, func(l link) bool { return l.Chat == chat })
}
