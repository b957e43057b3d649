// Command build builds bin/muyu from the repository's root. Of several that
// start together, one compiles, and the others find the binary up to date.
package main

import (
	"log"
	"os"
	"os/exec"

	"github.com/gofrs/flock"
)

func main() {
	if err := build(); err != nil {
		log.Fatal(err)
	}
}

func build() error {
	if err := os.MkdirAll("bin", 0o755); err != nil {
		return err
	}
	lock := flock.New("bin/.lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	cmd := exec.Command("go", "build", "-o", "bin/", "./cmd/muyu")
	cmd.Stderr = os.Stderr
	return cmd.Run()
}
