package httpd

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"testing"
	"unicode/utf8"

	"github.com/labstack/echo/v4"

	"github.com/muyu-harness/muyu/shared/api"
)

// FuzzBind wants the path and the query to arrive as they were meant, whatever the body, or a refusal as invalid.
func FuzzBind(f *testing.F) {
	f.Add("a b/木%41", "1,\"2\"", int64(-3), []byte("\ufeff{\"body\":[1],\"text\":\"x\"}\r\n"))
	f.Add("100%", "true", int64(0), []byte("null"))
	f.Add("%2541", "{}", int64(1), []byte(`{"NAME":"x","number":"y"}`))
	f.Add("gbk", "x", int64(1), []byte("{\"text\":\"\xc4\xbe\xd3\xe3\"}"))
	type request struct {
		Name   string `json:"name"`
		Text   string `json:"text"`
		Number int64  `json:"number"`
		Body   []int  `json:"body"`
	}
	f.Fuzz(func(t *testing.T, name, text string, number int64, body []byte) {
		if name == "" || text == "" || !utf8.ValidString(name) || !utf8.ValidString(text) {
			return
		}
		got, err := request{}, error(echo.ErrNotFound)
		e := echo.New()
		e.POST("/:name/end", func(c echo.Context) error {
			got, err = Bind[request](c)
			return nil
		})
		target := "http://localhost/" + url.PathEscape(name) + "/end?" + url.Values{"text": {text}, "number": {strconv.FormatInt(number, 10)}}.Encode()
		e.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, target, bytes.NewReader(body)))
		body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\ufeff")))
		switch {
		case err != nil && (len(body) == 0 || !api.Is(err, api.Invalid)):
			t.Fatalf("refused: %v", err)
		case err == nil && len(body) > 0 && (!json.Valid(body) || !utf8.Valid(body)):
			t.Fatalf("accepted %q", body)
		case err == nil && (got.Name != name || got.Text != text || got.Number != number):
			t.Fatalf("got %+v", got)
		}
	})
}
