package deepseekweb

import (
	"fmt"
	"strings"
)

// sources lists the pages that the answer's markers point to, to follow the answer.
// A marker that points to a whole search, and so to no one page, is left out.
func (d *document) sources() string {
	var b strings.Builder
	said := d.text(answer)
	add := func(form string, n int, p page) {
		if marker := fmt.Sprintf("[%s:%d]", form, n); p.URL != "" && strings.Contains(said, marker) {
			fmt.Fprintf(&b, "\n- %s %s", marker, strings.Join(strings.Fields(p.Title+" "+p.URL), " "))
		}
	}
	opened := map[int]page{}
	for _, p := range d.Results {
		add("citation", p.Cite, p)
	}
	for _, f := range d.Fragments {
		if f == nil {
			continue
		}
		opened[f.ID] = f.Result
		for _, p := range f.Results {
			add("citation", p.Cite, p)
		}
		for n, r := range f.References {
			add("reference", n, opened[r.ID])
		}
	}
	if b.Len() == 0 {
		return ""
	}
	return "\n" + b.String()
}
