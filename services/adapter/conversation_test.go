package adapter

import (
	"encoding/json"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
)

func TestHistoryIsKeptOnlyForItsThreadAndForm(t *testing.T) {
	first := api.Question{Thread: 1, Messages: []json.RawMessage{[]byte(`{"role":"user","content":"a"}`)}}
	for _, c := range []struct {
		thread, from int
		form         form
		want         int // messages; 0 for a resend
	}{{1, 1, form{}, 2}, {1, 0, form{}, 1}, {1, 2, form{}, 0}, {2, 1, form{}, 0}, {1, 1, form{text: true}, 0}, {1, 1, form{images: true}, 0}} {
		cs := &conversations{}
		d, _ := cs.extend(first, form{})
		cs.bySession = map[string]*conversation{"": {dialogue: d, thread: 1}}
		d, err := cs.extend(api.Question{Thread: c.thread, From: c.from, Messages: first.Messages}, c.form)
		if err != nil || (d == nil) != (c.want == 0) || d != nil && d.count != c.want {
			t.Errorf("%+v: got %+v, %v", c, d, err)
		}
	}
}

func TestImagesGoOnlyToAModelThatTakesThem(t *testing.T) {
	const message = `{"role":"user","content":[{"type":"text","text":"See"},{"type":"image_url","image_url":{"url":"data:image/png;base64,AAAA"}}]}`
	for _, f := range []form{{}, {text: true}, {images: true}, {text: true, images: true}} {
		d, _ := newDialogue(f, nil)
		err := d.addEncoded([]byte(message))
		if got := string(d.messages.JSON()); err != nil || f.images && got != message || !f.images && !strings.Contains(got, `"content":"See\n[image left out`) {
			t.Errorf("%+v: got %s, %v", f, got, err)
		}
	}
}

func TestIdleConversationIsLetGo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := &conversation{dialogue: &dialogue{}}
		cs := &conversations{bySession: map[string]*conversation{"s": c}}
		cs.expire("s", c)
		for _, want := range []struct {
			after           time.Duration
			history, answer bool
		}{{keepHistory - time.Second, true, true}, {2 * time.Second, false, true}, {keepAnswer, false, false}} {
			time.Sleep(want.after) // on the bubble's clock
			cs.mu.Lock()
			if (c.dialogue != nil) != want.history || (cs.bySession["s"] != nil) != want.answer {
				t.Errorf("%+v: got %+v", want, cs.bySession)
			}
			cs.mu.Unlock()
		}
	})
}
