package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// entry is a table's header or an assignment, with its place in the text. Keys are dotted, and in lower case.
type entry struct {
	table, key         string // a header's are the same
	start, keyEnd, end int
	list               bool // the header is in double brackets
}

// entries goes as far as the text is TOML.
func entries(text []byte) (list []entry) {
	var p unstable.Parser
	p.Reset(text)
	for table := ""; p.NextExpression(); {
		node := p.Expression()
		var e entry
		var parts []string
		for keys := node.Key(); keys.Next(); {
			key := keys.Node()
			if parts = append(parts, strings.ToLower(string(key.Data))); len(parts) == 1 {
				e.start = int(key.Raw.Offset)
			}
			e.keyEnd = int(key.Raw.Offset + key.Raw.Length)
		}
		if e.key, e.end = strings.Join(parts, "."), e.keyEnd; node.Kind == unstable.KeyValue {
			e.key, e.end = strings.TrimPrefix(table+"."+e.key, "."), int(node.Raw.Offset+node.Raw.Length)
		} else {
			table, e.list = e.key, node.Kind == unstable.ArrayTable
		}
		e.table = table
		list = append(list, e)
	}
	return list
}

func under(key, table string) bool { return table == "" || strings.HasPrefix(key, table+".") }

// Locate puts its line before each mistake that begins with a key.
func Locate(text []byte, mistakes error) error {
	if mistakes == nil {
		return nil
	}
	list, lines := entries(text), strings.Split(mistakes.Error(), "\n")
	for i, mistake := range lines {
		key, _, _ := strings.Cut(strings.ToLower(mistake), " ")
		var nearest entry
		for _, e := range list {
			if (e.key == key || under(key, e.key)) && len(e.key) > len(nearest.key) {
				nearest = e
			}
		}
		if nearest.key != "" {
			lines[i] = fmt.Sprintf("line %d: %s", 1+bytes.Count(text[:nearest.start], []byte("\n")), mistake)
		}
	}
	return errors.New(strings.Join(lines, "\n"))
}

// Set gives a dotted key a value from JSON, or with nil removes it. The rest of the text stays as it is.
func Set(text []byte, key string, value any) ([]byte, error) {
	if key = strings.ToLower(key); slices.Contains(strings.Split(key, "."), "") || strings.Trim(key, "abcdefghijklmnopqrstuvwxyz0123456789-_.") != "" {
		return nil, fmt.Errorf("%q is not a key such as web.engines", key)
	}
	if _, table := value.(map[string]any); table {
		return nil, fmt.Errorf("%s cannot take an object; set each of its keys", key)
	}
	var literal bytes.Buffer // JSON's strings, numbers and lists are TOML's too, but for a bare DEL
	encoder := json.NewEncoder(&literal)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return nil, err
	}
	if len(text) > 0 && !bytes.HasSuffix(text, []byte("\n")) {
		text = append(slices.Clip(text), '\n')
	}
	splice := func(from, to int, put string) []byte { return slices.Concat(text[:from], []byte(put), text[to:]) }
	nextLine := func(at int) int { return at + bytes.IndexByte(text[at:], '\n') + 1 }
	assignment, section := " = "+strings.ReplaceAll(literal.String(), "\x7f", `\u007f`), key[:max(0, strings.LastIndex(key, "."))]

	var sibling *entry
	for _, e := range entries(text) {
		switch header := e.key == e.table; {
		case header && e.key == key, under(e.key, key):
			return nil, fmt.Errorf("%s is a section; set each of its keys", key)
		case e.list && under(key, e.key):
			return nil, fmt.Errorf("%s is a list, so it must be changed in the file itself", e.key)
		case e.key == key && value != nil:
			return splice(e.keyEnd, e.end, strings.TrimSuffix(assignment, "\n")), nil
		case e.key == key && len(bytes.TrimSpace(text[e.end:nextLine(e.end)])) > 0: // its comment stays
			return splice(e.start, len(text)-len(bytes.TrimLeft(text[e.end:], " \t")), ""), nil
		case e.key == key:
			return splice(bytes.LastIndexByte(text[:e.start], '\n')+1, nextLine(e.end), ""), nil
		case !header && under(key, e.key):
			return nil, fmt.Errorf("%s is written as one value, so %s must be changed in the file itself", e.key, key)
		case under(key, e.table) && (e.key == section || under(e.key, section)):
			sibling = &e
		}
	}
	switch {
	case value == nil:
		return text, nil
	case sibling != nil:
		at := nextLine(sibling.end)
		return splice(at, at, strings.TrimPrefix(key, sibling.table+".")+assignment), nil
	case section == "":
		return splice(0, 0, key+assignment), nil
	}
	table := "[" + section + "]\n" + key[len(section)+1:] + assignment
	if len(text) > 0 {
		table = "\n" + table
	}
	return splice(len(text), len(text), table), nil
}

// Values gives the simple settings that need no restart, by dotted key.
func (c Config) Values() (map[string]any, error) {
	text, err := toml.Marshal(map[string]any{"adapter": c.Adapter, "budget": c.Budget, "web": c.Web})
	var sections map[string]map[string]any
	err = errors.Join(err, toml.Unmarshal(text, &sections))
	values := map[string]any{"mode": c.Mode, "model": c.Model, "preset": c.Preset}
	for name, section := range sections {
		for key, value := range section {
			values[name+"."+key] = value
		}
	}
	return values, err
}
