package main

type fishCommands struct {
	Ledger ledgerCommand `cmd:"" help:"Report merit, tool calls, failures, tokens and cost."`
	Strike strikeCommand `cmd:"" help:"Strike the wooden fish."`
	Oracle oracleCommand `cmd:"" help:"Cast a hexagram with three coins."`
}
