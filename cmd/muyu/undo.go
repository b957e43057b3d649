package main

type undoCommands struct{}
