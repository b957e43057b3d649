package main

type automationCommands struct{}
