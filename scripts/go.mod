module github.com/muyu-harness/muyu/scripts

go 1.26.0

require github.com/gofrs/flock v0.13.2

require (
	github.com/joho/godotenv v1.4.0 // indirect
	github.com/mattn/go-colorable v0.1.12 // indirect
	github.com/mattn/go-isatty v0.0.14 // indirect
	github.com/mattn/goreman v0.3.12 // indirect
	github.com/muyu-harness/muyu v0.0.0
	golang.org/x/sys v0.49.0 // indirect
	gopkg.in/yaml.v3 v3.0.0-20210107192922-496545a6307b // indirect
)

tool github.com/mattn/goreman

replace github.com/muyu-harness/muyu => ../
