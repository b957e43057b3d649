package api

import "testing"

func TestWrongTypesAreNamedAsInJSON(t *testing.T) {
	for request, want := range map[string]string{
		`{"images":1}`:      `"images" must be of type array, not number`,
		`{"client":1}`:      `"client" must be of type string, not number`,
		`{"max_steps":"x"}`: `"max_steps" must be of type integer, not string`,
	} {
		if err := DecodeStrict([]byte(request), &SendRequest{}); err == nil || err.Error() != want {
			t.Errorf("%s: got %v, want %s", request, err, want)
		}
	}
}
