package api

import (
	"testing"

	"github.com/muyu-harness/muyu/shared/event"
)

func TestFaultsAreNamedAsInJSON(t *testing.T) {
	for request, want := range map[string]string{
		`{"images":1}`:                       `"images" must be of type array, not number`,
		`{"client":1}`:                       `"client" must be of type string, not number`,
		`{"max_steps":"x"}`:                  `"max_steps" must be of type integer, not string`,
		`{"images":[true]}`:                  `"images.0" must be of type string, not boolean`,
		`{"max_steps":99999999999999999999}`: `"max_steps" is out of range`,
		`[1]`:                                `expected a JSON object, not this array`,
		`{"nope":1}`:                         `unknown field "nope"`,
		`{"text":"secret",}`:                 `not valid JSON: invalid character '}' looking for beginning of object key string`,
		`{“text”:1}`:                         `not valid JSON: invalid character '“' looking for beginning of object key string`,
		`{} x`:                               `not valid JSON: invalid character 'x' after top-level value`,
	} {
		if err := DecodeStrict([]byte(request), &SendRequest{}); err == nil || err.Error() != want {
			t.Errorf("%s: got %v, want %s", request, err, want)
		}
	}
}

func TestABatchEncodesAllItsFields(t *testing.T) {
	type plain AppendRequest
	e := event.New("id", "s", event.NoticePosted{Body: event.Text{Text: "<木鱼>"}})
	batch := AppendRequest{[]event.Event{e, e}, 7} // with no keys, so that a new field must be added here
	if got, want := string(encode(batch)), string(event.JSON(plain(batch))); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
