package openai

import (
	"bytes"
	"net"
	"strings"

	"github.com/muyu-harness/muyu/services/adapter/provider"
)

// quirks are what a server's refusals have taught about one model.
type quirks struct {
	plain      bool // it refuses reasoning_content, as OpenAI's stricter imitators do; DeepSeek insists on it
	alternates bool // its chat template refuses two user messages in a row, as Gemma's does
	newLimit   bool // it wants max_completion_tokens, as OpenAI's reasoning models do
}

func (q quirks) learn(refusal string) quirks {
	return quirks{
		plain: q.plain || strings.Contains(refusal, "reasoning_content") &&
			containsAny(refusal, "unsupported", "not permitted", "extra_forbidden", "unknown", "unrecognized"),
		alternates: q.alternates || containsAny(refusal, "roles must alternate"),
		newLimit:   q.newLimit || strings.Contains(refusal, "max_tokens") && strings.Contains(refusal, "max_completion_tokens"),
	}
}

// apply gives the messages in pieces, which share the history's bytes.
func (q quirks) apply(messages provider.Messages) net.Buffers {
	pieces := net.Buffers{messages.JSON()}
	if q.alternates {
		pieces = withUsersJoined(messages)
	}
	if q.plain {
		pieces = withoutReasoning(pieces)
	}
	return pieces
}

func withUsersJoined(messages provider.Messages) (pieces net.Buffers) {
	var run [][]byte // of users' messages, or of one other
	comma, users := []byte(","), false
	for message := range messages.From(0) {
		user := provider.HasRole(message, "user")
		if len(run) > 0 && (!user || !users) {
			pieces, run = append(pieces, joined(run), comma), run[:0]
		}
		run, users = append(run, message), user
	}
	return append(pieces, joined(run))
}

// joined leaves messages that it cannot read as they are, for the server to judge.
func joined(run [][]byte) []byte {
	if len(run) == 1 {
		return run[0]
	}
	var content provider.Content
	for _, message := range run {
		m, _ := provider.DecodeMessage(message) // Muyu has encoded it
		parts, err := m.Parts()
		if err != nil || m.Role != "user" {
			return bytes.Join(run, []byte(","))
		}
		content = append(content, parts...)
	}
	return provider.Encode(nil, provider.Message{Role: "user", Content: content.JSON()})
}

// withoutReasoning drops each message's reasoning_content. Inside a JSON
// string every quote is escaped, so only a real key can match.
func withoutReasoning(pieces net.Buffers) (kept net.Buffers) {
	for _, piece := range pieces {
		for {
			before, after, found := bytes.Cut(piece, []byte(`,"reasoning_content":"`))
			if kept = append(kept, before); !found {
				break
			}
			end := 0
			for ; after[end] != '"'; end++ {
				if after[end] == '\\' {
					end++
				}
			}
			piece = after[end+1:]
		}
	}
	return kept
}
