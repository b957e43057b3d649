package search

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/muyu-harness/muyu/services/tools/untrusted"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/tool"
)

const (
	defaultLimit  = 10
	maxResults    = 50
	maxQueryChars = 499 // DuckDuckGo's limit
)

var (
	//go:embed web_search.md
	webSearchDoc string
	//go:embed bing_search.md
	bingSearchDoc string
)

type arguments struct {
	Query string `json:"query"`
	Limit int    `json:"limit,omitempty" jsonschema:"default 10"`
}

// Tools returns web_search and bing_search.
func (s *Searcher) Tools() []tool.Tool {
	return []tool.Tool{s.tool("web_search", webSearchDoc, s.order), s.tool("bing_search", bingSearchDoc, []string{config.Bing})}
}

func (s *Searcher) tool(name, doc string, engines []string) tool.Tool {
	return tool.New(name, doc, event.Net, func(ctx context.Context, _ api.Call, args arguments) tool.Result {
		query := strings.Join(strings.Fields(args.Query), " ")
		switch length := utf8.RuneCountInString(query); {
		case length == 0:
			return tool.Fail("bad_arguments", `%s: "query" is empty`, name)
		case length > maxQueryChars:
			return tool.Fail("bad_arguments", `%s: "query" has %d characters, but may have %d; use a few keywords`, name, length, maxQueryChars)
		case args.Limit < 0:
			return tool.Fail("bad_arguments", `%s: "limit" is %d, but must be positive`, name, args.Limit)
		}
		a := s.search(ctx, engines, query)
		if ctx.Err() != nil {
			return tool.Fail("cancelled", "The search was cancelled.")
		}
		a.Results = a.Results[:min(len(a.Results), cmp.Or(args.Limit, defaultLimit))]
		result := tool.Result{Output: a.text(), Data: a}
		if !a.Kind.answers() {
			result.Code = string(a.Kind)
		}
		return result
	})
}

// text is what the model reads.
func (a Answer) text() string {
	var lines []string
	switch a.Kind {
	case Results:
		lines = append(lines, fmt.Sprintf("Results from %s for %q:", a.Engine, a.Query))
	case OffTopic:
		lines = append(lines, fmt.Sprintf("Doubtful results from %s: they look off-topic, with few of the words of %q. Try other words.", a.Engine, a.Query))
	case Empty:
		lines = append(lines, fmt.Sprintf("No results from %s for %q. Try fewer or other words.", a.Engine, a.Query))
	default:
		lines = append(lines, fmt.Sprintf("The search failed (%s): no engine answered, so there may well be results. Try later, or fetch a URL that you know.", a.Kind))
	}
	for _, attempt := range a.Attempts {
		if attempt.Engine != a.Engine && a.Kind != Results {
			lines = append(lines, "- "+attempt.String())
		}
	}
	var hits []string
	for i, r := range a.Results {
		hits = append(hits, strings.TrimSpace(fmt.Sprintf("%d. %s\n   %s\n   %s", i+1, r.Title, r.URL, r.Snippet)))
	}
	if len(hits) > 0 {
		lines = append(lines, untrusted.Mark(strings.Join(hits, "\n\n")))
	}
	return strings.Join(lines, "\n")
}

func (a Attempt) String() string {
	text := a.Engine + ": " + strings.ReplaceAll(string(a.Kind), "_", " ")
	if a.Skipped {
		text += " earlier, so not asked"
	}
	if a.Detail != "" {
		text += " (" + untrusted.Line(a.Detail, 200) + ")"
	}
	if a.Kind == Blocked {
		text += fmt.Sprintf("; it rests for %d min", (a.RestS+59)/60)
	}
	return text
}
