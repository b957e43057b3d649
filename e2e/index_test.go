package e2e

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

func TestSearchIsRightWhateverBefallsItsIndex(t *testing.T) {
	s := newStack(t).up()
	var want []string
	add := func(count int) {
		var batch []event.Event
		for range count {
			want = append(want, fmt.Sprint("w", len(want)))
			batch = append(batch, event.New(event.NewID(), "other", event.MessageEdited{Body: event.Text{Text: "needle 木鱼 " + want[len(want)-1]}}))
		}
		do(s, api.AppendEvents, api.AppendRequest{Events: batch})
	}
	check := func(when string) {
		t.Helper()
		var found []string
		for _, hit := range slices.Backward(do(s, api.SearchSessions, api.FindRequest{Query: "木鱼 needle", Limit: 1000}).Hits) {
			found = append(found, strings.TrimSpace(hit.After))
		}
		wantEqual(t, when, strings.Join(found, " "), strings.Join(want, " "))
	}
	path := s.home.Path("projections", "search", "0.db")
	index := func() []byte {
		stored, err := os.ReadFile(path)
		s.must(err)
		return stored
	}
	add(200)
	for range 40 {
		check("as it grows")
		add(1)
	}
	check("whole")
	whole := index()
	if len(whole) > 80_000 {
		t.Errorf("40 searches left an index of %d bytes", len(whole))
	}

	word := bytes.Index(whole, []byte("needle"))
	for name, damaged := range map[string][]byte{
		"emptied":            {},
		"truncated":          whole[:word+20],
		"garbage":            bytes.Repeat([]byte("SQLite format 3\x00\xff"), 3000),
		"a page of zeros":    slices.Concat(whole[:word-100], make([]byte, 4096), whole[word-100+4096:]),
		"a changed word":     bytes.Replace(whole, []byte("needle"), []byte("noodle"), 1),
		"a changed place":    slices.Concat(whole[:word+20], []byte{whole[word+20] + 4}, whole[word+21:]),
		"a segment too many": slices.Concat(whole, whole),
	} {
		s.must(os.WriteFile(path, damaged, 0o600))
		check(name)
		if bytes.Equal(index(), damaged) && !bytes.HasPrefix(damaged, whole) {
			t.Errorf("%s: the index was not made again", name)
		}
	}

	// So many words end a segment.
	var filler strings.Builder
	for i := range 150_000 {
		fmt.Fprint(&filler, i, " ")
	}
	do(s, api.AppendEvents, api.AppendRequest{Events: []event.Event{event.New(event.NewID(), "other", event.MessageEdited{Body: event.Text{Text: filler.String()}})}})
	add(3)
	s.must(os.Remove(path))
	s.must(os.Mkdir(path, 0o700))
	check("when it cannot be opened")
	s.must(os.Remove(path))

	allow := func(bytes string) {
		s.must(exec.Command(need(t, "prlimit"), fmt.Sprint("--pid=", s.service("ui").PID), "--fsize="+bytes+":").Run())
	}
	allow("100000")
	check("on a full disk")
	allow("unlimited")
	check("once there is room")
	wantEqual(t, "segments with the word", bytes.Count(index(), []byte("needle")), 2)
}
