package main

type trustCommands struct{}
