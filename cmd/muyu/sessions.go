package main

type sessionCommands struct{}
