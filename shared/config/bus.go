package config

import (
	"context"
	"errors"
	"fmt"
	"net"
	"path/filepath"
	"strings"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/textfile"
)

// Bus is the [bus] section. With a URL, an external NATS takes the embedded one's place.
type Bus struct {
	URL string `toml:"url"` // one or more, separated by commas
	// Join marks a home that only takes part in a stack whose journal is elsewhere.
	Join bool `toml:"join"`
	// These are files. A relative path starts at the home.
	Credentials string `toml:"credentials"`
	TokenFile   string `toml:"token_file"`
	CA          string `toml:"ca"`
	Cert        string `toml:"cert"`
	Key         string `toml:"key"`
}

func (b Bus) check() error {
	switch {
	case b.URL == "" && b != Bus{}:
		return errors.New("the settings under [bus] need bus.url")
	case (b.Cert == "") != (b.Key == ""):
		return errors.New("bus.cert and bus.key go together")
	}
	return nil
}

// Connect joins the bus, waiting for it until ctx ends.
func (c Config) Connect(ctx context.Context, scope api.Scope) (*api.Conn, error) {
	if c.Bus.URL != "" {
		return c.connectExternal(ctx, scope)
	}
	secret, err := c.Home.Secret()
	if err != nil {
		return nil, err
	}
	// Each attempt looks the bus up anew, since it may come back on another port.
	dial := api.Dialer(func() (net.Conn, error) {
		bus, ok := c.Home.Lookup("bus")
		if !ok {
			return nil, errors.New("it is not running")
		}
		return net.Dial("tcp", bus.Addr)
	})
	return api.Connect(ctx, "", scope, c.Log, nats.InProcessServer(dial), nats.Token(secret.Token(scope)))
}

// externalWait is how long an external bus may be unreachable at start before that is an error.
const externalWait = 5 * time.Second

func (c Config) connectExternal(ctx context.Context, scope api.Scope) (*api.Conn, error) {
	// A second stack must not reach the cluster before its journal has found that it is the second.
	for !c.Bus.Join && scope != api.Journal {
		if _, ready := c.Home.Lookup("bus"); ready {
			break
		}
		if err := api.Sleep(ctx, 2*time.Millisecond); err != nil {
			return nil, fmt.Errorf("the bus is not running: %w", err)
		}
	}
	file := func(path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return c.Home.Path(path)
	}
	// A server that vanishes without closing its connections is noticed within seconds.
	options := []nats.Option{nats.PingInterval(2 * time.Second)}
	if c.Bus.Credentials != "" {
		options = append(options, nats.UserCredentials(file(c.Bus.Credentials)))
	}
	if c.Bus.TokenFile != "" {
		token, err := textfile.Read(file(c.Bus.TokenFile), 64<<10)
		if err != nil {
			return nil, fmt.Errorf("bus.token_file: %w", err)
		}
		options = append(options, nats.Token(strings.TrimSpace(string(token))))
	}
	if c.Bus.CA != "" {
		options = append(options, nats.RootCAs(file(c.Bus.CA)))
	}
	if c.Bus.Cert != "" {
		options = append(options, nats.ClientCert(file(c.Bus.Cert), file(c.Bus.Key)))
	}
	ctx, cancel := context.WithTimeout(ctx, externalWait)
	defer cancel()
	conn, err := api.Connect(ctx, c.Bus.URL, scope, c.Log, options...)
	if err != nil {
		return nil, fmt.Errorf("%w; check the settings under [bus]", err)
	}
	return conn, nil
}
