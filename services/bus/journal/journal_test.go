package journal

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/muyu-harness/muyu/services/bus/blobs"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func open(t *testing.T) *Store {
	s, err := Open(filepath.Join(t.TempDir(), "日志 #1 100%?.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s
}

// put commits a batch, as a group of one does.
func put(s *Store, epoch int64, events ...event.Event) (places []api.Appended, refusal error) {
	entries, refusal := checkAll(events)
	if refusal != nil {
		return nil, refusal
	}
	_, err := s.transact(func(t *tx) error {
		places, refusal = t.appendAll(entries, epoch)
		return nil
	})
	if err != nil {
		panic(err)
	}
	return places, refusal
}

func notice(id, session, text string) event.Event {
	return event.New(id, session, event.NoticePosted{Body: event.Text{Text: text}})
}

// The log has no gaps and no repeats, and a refused batch leaves nothing.
func TestLogAgreesWithAList(t *testing.T) {
	s := open(t)
	var want []string
	rapid.Check(t, func(t *rapid.T) {
		var batch []event.Event
		for _, n := range rapid.SliceOfN(rapid.IntRange(0, 150), 1, 5).Draw(t, "ids") {
			batch = append(batch, notice(fmt.Sprint("e", n), []string{"", "a"}[n%2], rapid.String().Draw(t, "text")))
		}
		spoilt := rapid.IntRange(0, 3).Draw(t, "spoilt") == 0
		if spoilt {
			batch = append(batch, event.New("r", "a", event.ToolFinished{Call: "c", Incarnation: "never claimed"}))
		}
		places, err := put(s, 0, batch...)
		if api.Is(err, api.Conflict) != spoilt {
			t.Fatalf("got %v", err)
		}
		for i, place := range places {
			known := slices.Contains(want, batch[i].ID)
			if !known {
				want = append(want, batch[i].ID)
			}
			if want[place.Seq-1] != batch[i].ID || (place.Existing != nil) != known {
				t.Fatalf("%s is at %+v", batch[i].ID, place)
			}
		}
		page, err := s.read(context.Background(), api.Query{})
		if err != nil || len(page.Events) != len(want) || page.Head != int64(len(want)) {
			t.Fatalf("%d events, head %d, %v; want %d", len(page.Events), page.Head, err, len(want))
		}
		for i, line := range page.Events {
			var e event.Event
			if err := json.Unmarshal(line, &e); err != nil || e.Seq != int64(i+1) || e.ID != want[i] {
				t.Fatalf("line %d is %s: %v", i+1, line, err)
			}
		}
	})
}

func TestStaleEpochIsRefused(t *testing.T) {
	s := open(t)
	for range 2 {
		_, _ = s.transact(func(t *tx) error {
			_, err := t.takeEpoch()
			return err
		})
	}
	if _, err := put(s, 1, notice("a", "", "")); !api.Is(err, api.Stale) {
		t.Errorf("epoch 1: %v", err)
	}
	if _, err := put(s, 2, notice("a", "", "")); err != nil {
		t.Errorf("epoch 2: %v", err)
	}
}

func TestCancellingAndClaimingExcludeEachOther(t *testing.T) {
	s := open(t)
	claim := func(call string) event.Event {
		return event.New(event.ClaimID(call), "s", event.ToolStarted{Call: call, Incarnation: "i"})
	}
	cancel := func(call string) event.Event {
		return event.New(event.ResultID(call), "s", event.ToolFinished{Call: call, Outcome: event.Cancelled})
	}
	for _, race := range [][2]event.Event{{claim("a"), cancel("a")}, {cancel("b"), claim("b")}} {
		_, first := put(s, 0, race[0])
		if _, second := put(s, 0, race[1]); first != nil || !api.Is(second, api.Conflict) {
			t.Errorf("%s: %v; then %s: %v", race[0].Type, first, race[1].Type, second)
		}
	}
}

func TestLargeBodyIsStoredOnce(t *testing.T) {
	s := open(t)
	e := notice("a", "s", strings.Repeat("x", 600_000))
	if _, err := put(s, 0, e, notice("b", "t", strings.Repeat("x", 600_000))); err != nil {
		t.Fatal(err)
	}
	var size int
	if err := s.readers.QueryRow(`SELECT sum(length(chunk)) FROM blobs`).Scan(&size); err != nil || size != len(e.Body) {
		t.Errorf("%d bytes of blobs for a body of %d: %v", size, len(e.Body), err)
	}
	chunk, err := blobs.Read(context.Background(), s.readers, api.BlobRequest{Blob: event.BlobHash(e.Body), Offset: int64(size - 3)})
	if err != nil || string(chunk.Data) != `x"}` {
		t.Errorf("the blob ends with %q: %v", chunk.Data, err)
	}
}

func TestAnEventThatJoinsATransactionHasItsOwnTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, want := open(t), time.Now().Add(time.Second)
		_, err := s.transact(func(t *tx) error {
			time.Sleep(time.Second)
			entries, _ := checkAll([]event.Event{notice("a", "", "")})
			_, err := t.appendAll(entries, 0)
			return err
		})
		if stored, _ := (&tx{Store: s}).find("a"); err != nil || !stored.Time.Equal(want) {
			t.Errorf("got %v, %v; want %v", stored, err, want)
		}
	})
}
