package adapter

import (
	"encoding/json"
	"strings"
	"testing"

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
		err := d.add([]byte(message))
		if got := string(d.messages); err != nil || f.images && got != message || !f.images && !strings.Contains(got, `"content":"See\n[image left out`) {
			t.Errorf("%+v: got %s, %v", f, got, err)
		}
	}
}
