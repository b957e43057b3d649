package plugin

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"
)

// checkRefs refuses a schema that applies itself to the same value without end.
// The library would follow such references until its stack overflows.
func checkRefs(schema map[string]any) error {
	g := refGraph{tables: map[string]map[string]any{}, next: map[string][]string{}, done: map[string]bool{}}
	g.add("", schema)
	for pointer, table := range g.tables {
		for _, key := range []string{"$ref", "$dynamicRef"} {
			if ref, ok := table[key].(string); ok {
				g.next[pointer] = append(g.next[pointer], g.targets(ref)...)
			}
		}
	}
	for pointer := range g.tables {
		if g.loops(pointer) {
			return fmt.Errorf("its references go round in a circle, from %q", "#"+pointer)
		}
	}
	return nil
}

// refGraph has a schema's tables by JSON pointer, and for each those that apply to the same value.
type refGraph struct {
	tables map[string]map[string]any
	next   map[string][]string
	done   map[string]bool // false while it is being followed
}

// add returns the pointers of the tables directly in value.
func (g refGraph) add(pointer string, value any) (inner []string) {
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			inner = append(inner, pointer+"/"+strconv.Itoa(i))
			g.add(inner[i], item)
		}
	case map[string]any:
		g.tables[pointer] = value
		for key, item := range value {
			child := pointer + "/" + strings.ReplaceAll(strings.ReplaceAll(key, "~", "~0"), "/", "~1")
			inner = append(inner, child)
			switch below := g.add(child, item); key {
			case "not", "if", "then", "else":
				g.next[pointer] = append(g.next[pointer], child)
			case "allOf", "anyOf", "oneOf", "dependentSchemas", "dependencies":
				g.next[pointer] = append(g.next[pointer], below...)
			}
		}
	}
	return inner
}

// targets has all that ref may name, whichever `$id` it is read against.
func (g refGraph) targets(ref string) (pointers []string) {
	u, err := url.Parse(ref)
	if err != nil {
		return nil
	}
	for pointer, table := range g.tables {
		if table["$anchor"] == any(u.Fragment) || table["$dynamicAnchor"] == any(u.Fragment) || table["$id"] == any(ref) {
			pointers = append(pointers, pointer)
		}
		if table["$id"] != nil || pointer == "" && strings.HasPrefix(ref+"#", "#") {
			pointers = append(pointers, pointer+u.Fragment)
		}
	}
	return pointers
}

func (g refGraph) loops(pointer string) bool {
	if done, seen := g.done[pointer]; seen {
		return !done
	}
	g.done[pointer] = false
	for _, next := range g.next[pointer] {
		if g.loops(next) {
			return true
		}
	}
	g.done[pointer] = true
	return false
}
