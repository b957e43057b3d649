package login

import (
	"cmp"
	"encoding/json"
	"maps"
	"net"
	"net/url"
	"slices"
	"strings"

	"github.com/muyu-harness/muyu/services/adapter/secrets"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
)

const maxSecret = 8 << 10

// attempt is a sign-in that has yet to be tested.
type attempt struct {
	secrets.Entry
	key      string
	settings config.Provider // empty for a server that was given by its URL
}

// readAttempt's errors quote nothing of the request, since a key may be in the wrong field.
func readAttempt(req api.LoginRequest, providers config.Providers) (a attempt, err error) {
	invalid := func(format string, args ...any) (attempt, error) {
		return attempt{}, api.Errorf(api.Invalid, format, args...)
	}
	a.Provider, a.Model = strings.ToLower(strings.TrimSpace(req.Provider)), strings.TrimSpace(req.Model)
	if req.URL != "" {
		a.Provider = cmp.Or(a.Provider, "local")
	}
	a.Provider = cmp.Or(a.Provider, config.DeepSeek)
	settings, known := providers[a.Provider]
	web := a.Provider == config.DeepSeekWeb
	switch {
	case req.URL != "" && known:
		return invalid("the settings already have a provider named %s; choose another name for this server", a.Provider)
	case req.URL != "" && (len(a.Provider) > 32 || strings.Trim(a.Provider, "abcdefghijklmnopqrstuvwxyz0123456789-_") != ""):
		return invalid("a provider's name is up to 32 of a to z, digits, - and _")
	case req.URL == "" && settings.BaseURL == "":
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(providers)), func(name string) bool { return name == config.EnvProvider })
		return invalid("no provider has that name; give one of %s, or a server's URL. A key is asked for afterwards", strings.Join(names, ", "))
	case web && !req.AcceptRisk:
		return invalid("%s To turn it on all the same, set accept_risk", api.WebChatRisk)
	case req.Browser && (!web || req.Key != ""):
		return invalid("the browser signs in only to %s, and takes no key", config.DeepSeekWeb)
	}

	if a.settings, a.BaseURL = settings, settings.BaseURL; !known {
		if a.BaseURL, err = readURL(req.URL); err != nil {
			return a, err
		}
	}
	if listed := slices.Sorted(maps.Keys(settings.Models)); len(listed) > 0 {
		if a.Model = cmp.Or(a.Model, listed[0]); (web || a.Provider == config.DeepSeek) && !slices.Contains(listed, a.Model) {
			return invalid("%s has no such model; choose one of %s", a.Provider, strings.Join(listed, ", "))
		}
	}
	if a.key, err = readSecret(req.Key, web); err == nil && web && a.key == "" && !req.Browser {
		return invalid("the token is empty; sign in on the site first, and then copy userToken")
	}
	return a, err
}

// readURL takes a server's address as people type it.
func readURL(text string) (string, error) {
	text = strings.TrimSpace(text)
	bare := !strings.Contains(text, "://")
	if bare {
		text = "https://" + text
	}
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" || len(text) > 2000 {
		return "", api.Errorf(api.Invalid, "that is no server's address; give one such as http://127.0.0.1:11434/v1")
	}
	if u.User != nil || u.RawQuery != "" {
		return "", api.Errorf(api.Invalid, "the address is not kept secret, so it may hold no password or query; give the key apart")
	}
	if ip := net.ParseIP(u.Hostname()); bare && (strings.EqualFold(u.Hostname(), "localhost") || ip.IsLoopback() || ip.IsPrivate()) {
		u.Scheme = "http"
	}
	u.Fragment = ""
	return strings.TrimSuffix(strings.TrimRight(u.String(), "/"), "/chat/completions"), nil
}

// readSecret takes a key as people paste it. A web token may also be the whole of localStorage's userToken.
func readSecret(text string, web bool) (string, error) {
	if len(text) > maxSecret {
		return "", api.Errorf(api.Invalid, "that is over %d KiB, and so no key; copy it again", maxSecret>>10)
	}
	text = strings.Trim(text, "\ufeff \t\r\n'")
	_ = json.Unmarshal([]byte(text), &text) // if it is in double quotes
	if strings.HasPrefix(text, "{") {
		var stored struct{ Value string }
		if !web || json.Unmarshal([]byte(text), &stored) != nil {
			return "", api.Errorf(api.Invalid, "that is no key; a whole userToken of the web chat is for `muyu login %s`", config.DeepSeekWeb)
		}
		text = stored.Value
	}
	if scheme, rest, ok := strings.Cut(text, " "); ok && strings.EqualFold(scheme, "Bearer") {
		text = rest
	}
	if strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", api.Errorf(api.Invalid, "that holds spaces or other characters that no key has; copy it again")
	}
	return text, nil
}
