package journal

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// seqsOf pages through a session, as a follower does.
func seqsOf(t rapid.TB, s *Store, session string, after int64) (seqs []int64) {
	for after < s.head.Load() {
		page, err := s.read(context.Background(), api.Query{Session: session, After: after})
		if err != nil {
			t.Fatal(err)
		}
		for _, line := range page.Events {
			var e event.Event
			if err := json.Unmarshal(line, &e); err != nil || e.Session != session {
				t.Fatalf("%s: %v", line, err)
			}
			seqs = append(seqs, e.Seq)
		}
		after = page.Scanned
	}
	return seqs
}

func TestASessionReadsWholeWhetherFiledOrNot(t *testing.T) {
	s, want := open(t), map[string][]int64{}
	sessions := rapid.SampledFrom([]string{"a", "a", "a", "b", "c"})
	rapid.Check(t, func(t *rapid.T) {
		head, session := s.head.Load(), sessions.Draw(t, "writer")
		batch := make([]event.Event, rapid.IntRange(1, 150).Draw(t, "events"))
		for i := range batch {
			batch[i] = notice(event.NewID(), session, strings.Repeat("x", 300))
		}
		if rapid.IntRange(0, 3).Draw(t, "spoilt") == 0 {
			batch = append(batch, event.New("r", "a", event.ToolFinished{Call: "c", Incarnation: "never claimed"}))
		}
		places, _ := put(s, 0, batch...)
		for i := range places {
			want[session] = append(want[session], head+int64(i)+1)
		}
		session, after := sessions.Draw(t, "reader"), rapid.Int64Range(0, head).Draw(t, "after")
		first, _ := slices.BinarySearch(want[session], after+1)
		if got := seqsOf(t, s, session, after); !slices.Equal(got, want[session][first:]) {
			t.Fatalf("after %d: got %v, want %v", after, got, want[session][first:])
		}
	})
	if err := s.checkFiled(t.Context()); err != nil || s.head.Load() < 2048 {
		t.Errorf("%d events: %v", s.head.Load(), err)
	}
}

// formatOne makes a log as the first release did. Session a has the even seqs.
func formatOne(t *testing.T, events int) string {
	path := filepath.Join(t.TempDir(), "log.db")
	db, err := sql.Open("sqlite3", dsn(path)+"&_journal_mode=WAL&_auto_vacuum=full&_secure_delete=on")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	_, err = db.Exec(format1+`PRAGMA user_version = 1;
		WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?), m(i, s) AS (SELECT i, iif(i % 2, 'b', 'a') FROM n)
		INSERT INTO events SELECT i, 'e' || i, '2026-01-01T00:00:00.000Z', 'notice.posted', 1, s, '{}', NULL, json_object('text', '<' || s || '>') FROM m`, events)
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func TestFormatOneOpensWhole(t *testing.T) {
	for _, events := range []int{2, 1022, 1024, 2500} {
		t.Run(fmt.Sprint(events), func(t *testing.T) {
			path := formatOne(t, events)
			if n, err := Inspect(t.Context(), path); err != nil || n != int64(events) {
				t.Fatalf("before: %d events, %v", n, err)
			}
			s, err := Open(path)
			if err != nil {
				t.Fatal(err)
			}
			defer s.Close()
			mustPut(t, s, notice("odd", "b", "<b>"), notice("even", "a", "<a>"))
			var want []int64
			for seq := 2; seq <= events+2; seq += 2 {
				want = append(want, int64(seq))
			}
			if got := seqsOf(t, s, "a", 0); !slices.Equal(got, want) {
				t.Errorf("session a has %d events, want %d", len(got), len(want))
			}
			mustPut(t, s, event.New("deleted", "a", event.SessionDeleted{}))
			if disk := onDisk(t, s); bytes.Contains(disk, []byte("<a>")) || bytes.Count(disk, []byte("<b>")) <= events/2 {
				t.Error("want only session b's text on disk")
			}
			if n, err := Inspect(t.Context(), path); err != nil || n != int64(events+3) {
				t.Errorf("after: %d events, %v", n, err)
			}
		})
	}
}

func TestAFailedUpgradeLeavesTheLogAsItWas(t *testing.T) {
	path := formatOne(t, 1500)
	db, _ := sql.Open("sqlite3", dsn(path))
	defer db.Close()
	exec := func(statement string) {
		if _, err := db.Exec(statement); err != nil {
			t.Fatal(err)
		}
	}
	exec(`DROP INDEX events_by_session`) // which fails the upgrade's last step
	if _, err := Open(path); err == nil {
		t.Fatal("it opened")
	}
	exec(`CREATE INDEX events_by_session ON events (session)`)
	s, err := Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	if got := seqsOf(t, s, "b", 0); len(got) != 750 {
		t.Errorf("session b has %d events", len(got))
	}
}

func TestInspectFindsAMisfiledEvent(t *testing.T) {
	for _, harm := range []string{`DELETE FROM filed WHERE seq = 7`, `UPDATE filed SET session = 'c' WHERE seq = 7`} {
		s, err := Open(formatOne(t, 1500))
		if err != nil {
			t.Fatal(err)
		}
		defer s.Close()
		if _, err := s.writer.Exec(harm); err != nil {
			t.Fatal(err)
		}
		if _, err := Inspect(t.Context(), s.path); !api.Is(err, api.Damaged) {
			t.Errorf("%s: %v", harm, err)
		}
	}
}
