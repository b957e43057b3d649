package search

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

func TestResultsKeepToTheirSizes(t *testing.T) {
	link := func(size int) string { return "https://a.example/" + strings.Repeat("x", size-18) }
	items := []string{bingItem(link(4097), "fish"), strings.Replace(bingItem(link(4096), strings.Repeat("鱼", 301)), "more", strings.Repeat("木", 601), 1)}
	for i := range 50 {
		items = append(items, bingItem(fmt.Sprint(site, i), "fish"))
	}
	results := bing{}.read([]byte(bingPage(items...)), "fish").results
	if want := (Result{strings.Repeat("鱼", 299) + "…", link(4096), strings.Repeat("木", 599) + "…"}); len(results) != 50 || results[0] != want {
		t.Errorf("got %d results, the first %.700q", len(results), results[0])
	}
}

func TestOnlyTheBeginningOfALargePageIsRead(t *testing.T) {
	page := bingPage(bingItem(site, "fish"), strings.Repeat(" ", 4<<20-1000), bingItem(site+"2", "fish"), strings.Repeat(" ", 1000), bingItem(site+"3", "fish"))
	s := newEngines(t, map[string]http.HandlerFunc{"bing": serve(200, page)}).start()
	if got := call(t.Context(), s.Tools()[1], "fish "+strings.Repeat("x", 494)).Data.(Answer).Results; len(got) != 2 {
		t.Errorf("got %v", got)
	}
}

// Each paragraph reopens all 400 elements, so the whole would have four million.
func TestAPageThatMultipliesItsElementsIsReadInPart(t *testing.T) {
	page := bingPage(bingItem(site, "fish")) + "<p>"
	for i := range 400 {
		page += fmt.Sprintf("<b id=%d>", i)
	}
	page += strings.Repeat("<p>x", 10_000) + "</p>" + bingPage(bingItem(site+"2", "fish"))
	if got := (bing{}).read([]byte(page), "fish").results; len(got) != 1 {
		t.Errorf("got %v", got)
	}
}
