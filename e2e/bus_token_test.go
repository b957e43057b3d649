package e2e

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/home"
)

func TestBusRefusesAMissingOrWrongToken(t *testing.T) {
	s := newStack(t).up()
	url, own := "nats://"+s.service("bus").Addr, s.token(api.Owner)
	elsewhere := home.Dir(t.TempDir())
	s.must(os.Mkdir(elsewhere.Path("run"), 0o700))
	other, err := elsewhere.Secret()
	s.must(err)
	for name, token := range map[string]string{
		"none":           "",
		"cut short":      own[:len(own)-2],
		"another home's": other.Token(api.Owner),
		"relabelled":     strings.Replace(s.token(api.Read), "read", "owner", 1),
	} {
		nc, err := nats.Connect(url, nats.Token(token))
		if nc.Close(); !errors.Is(err, nats.ErrAuthorization) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	nc, err := nats.Connect(url, nats.Token(own))
	s.must(err)
	nc.Close()
}
