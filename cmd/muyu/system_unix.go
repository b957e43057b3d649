//go:build unix

package main

type systemCommands struct{}

func leaveConsole() {}
