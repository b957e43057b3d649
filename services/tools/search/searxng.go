package search

import (
	"encoding/json"
	"net/url"
)

type searXNG struct{}

func (searXNG) request(query string) form {
	return form{fields: url.Values{"q": {withoutBangs(query)}, "format": {"json"}}}
}

func (searXNG) read(body []byte, _ string) reply {
	var page struct {
		Results      []struct{ Title, URL, Content string }
		Unresponsive []json.RawMessage `json:"unresponsive_engines"`
	}
	if json.Unmarshal(body, &page) != nil || page.Results == nil {
		return reply{kind: UnknownLayout, detail: `searxng_url must end in /search, and the instance must list "json" in search.formats`}
	}
	var results []Result
	for _, r := range page.Results {
		if target, err := url.Parse(r.URL); err == nil {
			results = add(results, target, r.Title, r.Content)
		}
	}
	switch {
	case len(results) > 0:
		return reply{kind: Results, results: results}
	case len(page.Unresponsive) > 0:
		return reply{kind: Unreachable, detail: "the engines behind it did not answer"}
	}
	return reply{kind: Empty}
}
