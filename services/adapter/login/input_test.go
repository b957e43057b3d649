package login

import (
	"strings"
	"testing"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/event"
)

func TestSecretsAsPeoplePasteThem(t *testing.T) {
	const token = "a+b/C0=="
	for _, pasted := range []string{
		token, "\ufeff " + token + "\r\n\r\n", `"` + token + `"`, "Bearer " + token,
		`{"value":"` + token + `","__version":"0"}`, `'{"value":"` + token + `"}'`, `"{\"value\":\"` + token + `\"}"`,
	} {
		if got, err := readSecret(pasted, true); got != token || err != nil {
			t.Errorf("%q: got %q, %v", pasted, got, err)
		}
	}
}

func TestAddressesAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]string{
		"localhost:11434": "http://localhost:11434", "192.168.1.5:8080/v1/": "http://192.168.1.5:8080/v1", "[::1]:1": "http://[::1]:1",
		"api.example/v1": "https://api.example/v1", "HTTP://box:1/v1/chat/completions": "http://box:1/v1",
	} {
		if got, err := readURL(" " + typed + "\n"); got != want || err != nil {
			t.Errorf("%q: got %q, %v", typed, got, err)
		}
	}
}

func TestBadRequestsNameTheCauseAndQuoteNothing(t *testing.T) {
	const key = "sk-private"
	for want, req := range map[string]api.LoginRequest{
		"no provider has that name":    {Provider: key},
		"give one of":                  {Provider: config.EnvProvider},
		"already have a provider":      {Provider: "ollama", URL: "localhost:1"},
		"a provider's name":            {Provider: "a/b", URL: "localhost:1"},
		"no password":                  {URL: "http://me:" + key + "@localhost:1"},
		"no server's address":          {URL: "ftp://" + key},
		"no key has":                   {Key: key + "\nmore"},
		"over 8 KiB":                   {Key: strings.Repeat(key, 1000)},
		"a whole userToken":            {Key: `{"value":"` + key + `"}`},
		"no such model":                {Model: key},
		"terms forbid automated use":   {Provider: config.DeepSeekWeb, Key: key},
		"the token is empty":           {Provider: config.DeepSeekWeb, Key: `{"value":null}`, AcceptRisk: true},
		"the browser signs in only to": {Browser: true},
	} {
		_, err := readAttempt(req, config.Providers{}.All())
		if !api.Is(err, api.Invalid) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), key) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// Whatever is taken for a secret is fit for a header, and is the same in the site's wrapper.
func FuzzSecret(f *testing.F) {
	f.Add(`{"value":"abc"}`)
	f.Add("Bearer abc\r\nHost: x")
	f.Fuzz(func(t *testing.T, pasted string) {
		secret, err := readSecret(pasted, true)
		if err != nil || len(secret) > maxSecret/8 {
			return
		}
		wrapped, _ := readSecret(string(event.JSON(map[string]string{"value": secret})), true)
		if strings.ContainsAny(secret, "\r\n\x00 ") || wrapped != secret {
			t.Errorf("%q gave %q, and then %q", pasted, secret, wrapped)
		}
	})
}
