agent: exec scripts/serve agent
adapter: exec scripts/serve adapter
ui: exec scripts/serve ui
runner: exec scripts/serve runner
tools: exec scripts/serve tools
bus: exec scripts/serve bus
