package config

import (
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
)

// Ports are the loopback ports to listen on. Zero takes any free one.
type Ports struct {
	Adapter int `toml:"adapter"`
	Agent   int `toml:"agent"`
	Runner  int `toml:"runner"`
	UI      int `toml:"ui"`
	Bus     int `toml:"bus"`
}

func defaultPorts() Ports {
	return Ports{Adapter: 8891, Agent: 8890, Runner: 8880, UI: 8892, Bus: 8893}
}

func (p *Ports) byService() map[string]*int {
	return map[string]*int{"adapter": &p.Adapter, "agent": &p.Agent, "runner": &p.Runner, "ui": &p.UI, "bus": &p.Bus}
}

// PortVariable is the environment variable that overrides a service's port.
func PortVariable(service string) string { return "MUYU_PORT_" + strings.ToUpper(service) }

func (p *Ports) fromEnv() error {
	for service, port := range p.byService() {
		if value := os.Getenv(PortVariable(service)); value != "" {
			n, err := strconv.ParseUint(value, 10, 16)
			if err != nil {
				return fmt.Errorf("%s is %q, but must be a port from 0 to 65535", PortVariable(service), value)
			}
			*port = int(n)
		}
	}
	return nil
}

func (p *Ports) check() error {
	var errs []error
	for service, port := range p.byService() {
		errs = append(errs, within("ports."+service, *port, 0, 65535))
	}
	return errors.Join(errs...)
}

// Listen opens a service's port.
func (p Ports) Listen(service string) (net.Listener, error) {
	port := *p.byService()[service]
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
	if err != nil {
		return nil, fmt.Errorf("the %s cannot listen on port %d (%w); stop the program that uses it, or set ports.%s in config.toml or %s",
			service, port, errors.Unwrap(err), service, PortVariable(service))
	}
	return listener, nil
}
