package journal

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/muyu-harness/muyu/services/bus/blobs"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

func mustPut(t *testing.T, s *Store, events ...event.Event) {
	t.Helper()
	if _, err := put(s, 0, events...); err != nil {
		t.Fatal(err)
	}
}

// onDisk is the database and its write-ahead log, after a scrub.
func onDisk(t *testing.T, s *Store) []byte {
	var path string
	if err := s.writer.QueryRow(`SELECT file FROM pragma_database_list`).Scan(&path); err != nil || s.scrub() != nil {
		t.Fatal(err, s.scrub())
	}
	db, _ := os.ReadFile(path)
	wal, _ := os.ReadFile(path + "-wal")
	return append(db, wal...)
}

func TestErasedTextLeavesNoTraceAmongOtherSessions(t *testing.T) {
	const sessions = 12
	s, random := open(t), rand.New(rand.NewPCG(1, 1))
	mark := func(n int) string { return fmt.Sprintf("<%02d>", n) }
	for n := range sessions {
		var batch []event.Event
		for i := range 60 {
			owner, size := n+random.IntN(sessions-n), []int{10, 100, 900, 3000, 17_000}[i%5]
			id := fmt.Sprint(n, ".", i)
			batch = append(batch, notice(id, fmt.Sprint("s", owner), id+strings.Repeat(mark(owner), size+random.IntN(size))))
		}
		mustPut(t, s, batch...)
		if !bytes.Contains(onDisk(t, s), []byte(mark(n))) {
			t.Fatalf("session %d was never on disk", n)
		}
		mustPut(t, s, event.New(fmt.Sprint("deleted", n), fmt.Sprint("s", n), event.SessionDeleted{}))
		if bytes.Contains(onDisk(t, s), []byte(mark(n))) {
			t.Fatalf("session %d is still on disk", n)
		}
	}
	if size := len(onDisk(t, s)); size > 2<<20 {
		t.Errorf("the file has not shrunk: %d bytes", size)
	}
}

func TestSharedBlobLastsUntilItsLastSessionGoes(t *testing.T) {
	s, text := open(t), strings.Repeat("x", 600_000)
	stored := func() bool {
		_, err := blobs.Read(context.Background(), s.readers, api.BlobRequest{Blob: event.BlobHash(notice("", "", text).Body), Offset: 599_999})
		return err == nil
	}
	mustPut(t, s, notice("1", "a", text), notice("2", "b", text))
	for i, e := range []event.Event{event.New("3", "a", event.SessionDeleted{}), event.New("4", "b", event.SessionDeleted{}), notice("5", "c", text)} {
		if mustPut(t, s, e); stored() != (i != 1) {
			t.Errorf("after event %s the blob is there: %v", e.ID, stored())
		}
	}
}

func TestDeletedSessionTakesNoBodiesUntilItStartsAgain(t *testing.T) {
	s := open(t)
	first, second := event.New("first", "a", event.SessionStarted{}), event.New("second", "a", event.SessionStarted{})
	mustPut(t, s, first, event.New("deleted", "a", event.SessionDeleted{}))
	if _, err := put(s, 0, second); !api.Is(err, api.Conflict) {
		t.Errorf("starting before it is erased: %v", err)
	}
	mustPut(t, s, event.New("erased", "a", event.SessionErased{}), first, notice("small", "a", "<late>"), notice("large", "a", strings.Repeat("<late>", 20_000)))
	mustPut(t, s, second, notice("new", "a", "<new>"))
	if disk := onDisk(t, s); bytes.Contains(disk, []byte("<late>")) || !bytes.Contains(disk, []byte("<new>")) {
		t.Error("want only the new session's text on disk")
	}
}
