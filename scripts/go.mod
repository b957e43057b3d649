module github.com/muyu-harness/muyu/scripts

go 1.26.0

require (
	github.com/gofrs/flock v0.13.2
	github.com/mattn/go-sqlite3 v1.14.53
	github.com/tmaxmax/go-sse v0.12.0
	golang.org/x/sync v0.25.0
)

require (
	github.com/klauspost/compress v1.20.4 // indirect
	github.com/nats-io/nats.go v1.56.0 // indirect
	github.com/nats-io/nkeys v0.4.17 // indirect
	github.com/nats-io/nuid v1.0.1 // indirect
	github.com/pelletier/go-toml/v2 v2.4.3 // indirect
	github.com/rogpeppe/go-internal v1.16.0 // indirect
	github.com/rs/xid v1.6.0 // indirect
	github.com/segmentio/asm v1.2.1 // indirect
	github.com/segmentio/encoding v0.5.4 // indirect
	golang.org/x/crypto v0.61.0 // indirect
	golang.org/x/text v0.45.0 // indirect
)

require (
	github.com/joho/godotenv v1.4.0 // indirect
	github.com/mattn/go-colorable v0.1.15 // indirect
	github.com/mattn/go-isatty v0.0.22 // indirect
	github.com/mattn/goreman v0.3.12 // indirect
	github.com/muyu-harness/muyu v0.0.0
	golang.org/x/sys v0.51.0
	gopkg.in/yaml.v3 v3.0.0-20210107192922-496545a6307b // indirect
)

tool github.com/mattn/goreman

replace github.com/muyu-harness/muyu => ../
