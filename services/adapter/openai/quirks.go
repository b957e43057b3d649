package openai

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/muyu-harness/muyu/services/adapter/provider"
	"github.com/muyu-harness/muyu/shared/event"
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

func (q quirks) apply(messages []byte) []byte {
	if q.plain {
		messages = withoutReasoning(messages)
	}
	if q.alternates {
		messages = withUsersJoined(messages)
	}
	return messages
}

func withUsersJoined(messages []byte) (joined []byte) {
	list, err := provider.Decode[json.RawMessage](messages)
	if err != nil {
		return messages
	}
	var run provider.Content
	flush := func() {
		if run != nil {
			joined, run = provider.AppendMessage(joined, event.JSON(map[string]any{"role": "user", "content": run.Value()})), nil
		}
	}
	for _, raw := range list {
		var m struct {
			Role    string
			Content provider.Content
		}
		if json.Unmarshal(raw, &m) == nil && m.Role == "user" {
			run = append(run, m.Content...)
			continue
		}
		flush()
		joined = provider.AppendMessage(joined, raw)
	}
	flush()
	return joined
}

// withoutReasoning drops each message's reasoning_content. Inside a JSON
// string every quote is escaped, so only a real key can match.
func withoutReasoning(messages []byte) []byte {
	var kept []byte
	for {
		before, after, found := bytes.Cut(messages, []byte(`,"reasoning_content":"`))
		if kept = append(kept, before...); !found {
			return kept
		}
		end := 0
		for ; after[end] != '"'; end++ {
			if after[end] == '\\' {
				end++
			}
		}
		messages = after[end+1:]
	}
}
