package main

type scriptCommands struct{}
