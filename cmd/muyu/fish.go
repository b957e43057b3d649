package main

type fishCommands struct{}
