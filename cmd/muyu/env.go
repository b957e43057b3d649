package main

import (
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
)

type envCommand struct {
	Format string `enum:"auto,sh,powershell,json" default:"auto" help:"One of: ${enum}. auto is PowerShell on Windows, and else sh."`
}

// Run starts no stack: one started on demand would be gone before its address was used.
func (e envCommand) Run(cfg config.Config) error {
	ui, uiUp := cfg.Home.Lookup("ui")
	bus, busUp := cfg.Home.Lookup("bus")
	if !uiUp || !busUp {
		return errors.New("no stack is running; start one with `muyu`")
	}
	secret, err := cfg.Home.Secret()
	if err != nil {
		return err
	}
	token := secret.Token(api.Read)
	env := map[string]string{"MUYU_URL": "http://" + ui.Addr, "MUYU_TOKEN": token}
	if cfg.Bus.URL == "" { // an external bus has credentials of its own
		env["NATS_URL"] = "nats://" + token + "@" + bus.Addr
	}
	if e.Format == "json" {
		return printJSON(env)
	}
	format := "export %s=%s\n" // no value needs quoting
	if e.Format == "powershell" || e.Format == "auto" && runtime.GOOS == "windows" {
		format = "$env:%s = '%s'\n"
	}
	var b strings.Builder
	for _, name := range slices.Sorted(maps.Keys(env)) {
		fmt.Fprintf(&b, format, name, env[name])
	}
	_, err = fmt.Print(b.String())
	return err
}
