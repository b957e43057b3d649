package main

import (
	"fmt"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
)

type tokenCommand struct {
	Scope api.Scope `enum:"owner,read,worker" default:"owner" help:"What the token may do: ${enum}."`
}

func (t tokenCommand) Run(cfg config.Config) error {
	secret, err := cfg.Home.Secret()
	if err == nil {
		fmt.Println(secret.Token(t.Scope))
	}
	return err
}
