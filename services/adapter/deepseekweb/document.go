package deepseekweb

import (
	"encoding/json"
	"errors"
	"strconv"
	"strings"
)

// The types of fragment that hold the reply's two texts.
const thinking, answer = "THINK", "RESPONSE"

// maxNesting bounds batches within batches. The site nests one.
const maxNesting = 8

// document is the part of a reply's JSON document that matters. Patches to the rest are dropped.
type document struct {
	Status    string      `json:"status"`
	Tokens    int         `json:"accumulated_token_usage"`
	Fragments []*fragment `json:"fragments"`
	// An older form has these in place of fragments.
	Thinking text   `json:"thinking_content"`
	Content  text   `json:"content"`
	Results  []page `json:"search_results"`
}

type fragment struct {
	ID         int         `json:"id"`
	Type       string      `json:"type"`
	Content    text        `json:"content"`
	Results    []page      `json:"results"` // of a search
	Result     page        `json:"result"`  // of opening a page
	References []reference `json:"references"`
}

// reference names a fragment by its id.
type reference struct {
	ID int `json:"id"`
}

type page struct {
	URL   string `json:"url"`
	Title string `json:"title"`
	Cite  int    `json:"cite_index"`
}

// text is a string that grows in place.
type text []byte

func (t *text) UnmarshalText(s []byte) error {
	*t = append(text{}, s...)
	return nil
}

// text joins the fragments of one type.
func (d *document) text(kind string) string {
	var b strings.Builder
	b.Write(map[string]text{thinking: d.Thinking, answer: d.Content}[kind])
	for _, f := range d.Fragments {
		if f != nil && f.Type == kind {
			b.Write(f.Content)
		}
	}
	return b.String()
}

// patch changes the document. Where it has no path or no operation, the last one holds.
type patch struct {
	Path  *string         `json:"p"`
	Op    *string         `json:"o"`
	Value json.RawMessage `json:"v"`
}

// cursor is the path and the operation that a patch inherits. An empty operation is SET.
type cursor struct{ path, op string }

// editor applies patches, and reports each piece of text that is added.
type editor struct {
	document
	added func(kind string, piece []byte)
	// replaced is set when text changes in another way than by growing.
	replaced bool
}

func (e *editor) apply(at *cursor, base string, p patch, depth int) error {
	if p.Path != nil {
		at.path = *p.Path
	}
	if p.Op != nil {
		at.op = *p.Op
	}
	path := strings.Trim(base+"/"+at.path, "/")
	if len(p.Value) == 0 {
		return nil
	}
	if at.op != "BATCH" || p.Value[0] != '[' {
		return e.change(path, at.op == "APPEND", p.Value)
	}
	if depth == maxNesting {
		return errors.New("batches are nested too deep")
	}
	var batch []patch
	var inner cursor
	err := json.Unmarshal(p.Value, &batch)
	for _, p := range batch {
		if err == nil {
			err = e.apply(&inner, path, p, depth+1)
		}
	}
	return err
}

func (e *editor) change(path string, appending bool, value []byte) error {
	switch path {
	case "":
		var root struct{ Response json.RawMessage }
		if err := json.Unmarshal(value, &root); err != nil || root.Response == nil {
			return err
		}
		return e.change("response", false, root.Response)
	case "response":
		e.replaced = true
		return set(&e.document, value)
	case "response/status": // it replaces, whatever the operation
		return set(&e.Status, value)
	case "response/accumulated_token_usage":
		return set(&e.Tokens, value)
	case "response/thinking_content":
		return e.write(thinking, &e.Thinking, appending, value)
	case "response/content":
		return e.write(answer, &e.Content, appending, value)
	case "response/search_results":
		return extend(&e.Results, appending, value)
	case "response/fragments":
		known := len(e.Fragments)
		if err := extend(&e.Fragments, appending, value); err != nil || !appending {
			e.replaced = true
			return err
		}
		for _, f := range e.Fragments[known:] {
			if f != nil {
				e.added(f.Type, f.Content)
			}
		}
	}
	if rest, ok := strings.CutPrefix(path, "response/fragments/"); ok {
		index, field, _ := strings.Cut(rest, "/")
		return e.changeFragment(index, field, appending, value)
	}
	return nil
}

func (e *editor) changeFragment(index, field string, appending bool, value []byte) error {
	i, err := strconv.Atoi(index)
	if i < 0 {
		i += len(e.Fragments)
	}
	if err != nil || i < 0 || i >= len(e.Fragments) || e.Fragments[i] == nil {
		return errors.New("a patch names a fragment that does not exist")
	}
	switch f := e.Fragments[i]; field {
	case "":
		e.replaced = true
		return set(f, value)
	case "type":
		e.replaced = true
		return set(&f.Type, value)
	case "content":
		return e.write(f.Type, &f.Content, appending, value)
	case "results":
		return extend(&f.Results, appending, value)
	case "result":
		return set(&f.Result, value)
	case "references":
		return extend(&f.References, appending, value)
	}
	return nil
}

func (e *editor) write(kind string, to *text, appending bool, value []byte) error {
	if !appending {
		e.replaced = true
		return set(to, value)
	}
	var piece text
	err := json.Unmarshal(value, &piece)
	*to = append(*to, piece...)
	e.added(kind, piece)
	return err
}

// set replaces, where decoding alone would merge.
func set[T any](to *T, value []byte) error {
	var fresh T
	err := json.Unmarshal(value, &fresh)
	*to = fresh
	return err
}

func extend[T any](list *[]T, appending bool, value []byte) error {
	if !appending {
		return set(list, value)
	}
	var more []T
	err := json.Unmarshal(value, &more)
	*list = append(*list, more...)
	return err
}
