package main

import (
	"fmt"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
)

// runner gives a benchmark's figures at one size.
type runner func(p plan, benchmark string, size size) ([]figure, error)

// goBenchmark runs BenchmarkTargetNAME/INTERFACE/SIZEx in a package.
func goBenchmark(pkg string) runner {
	return func(_ plan, benchmark string, size size) ([]figure, error) {
		return figuresOf(exec.Command("go", "test", pkg, "-run", "^$", "-timeout", "1h",
			"-bench", fmt.Sprintf("^BenchmarkTarget%s$/./^%dx$", benchmark, size)))
	}
}

func figuresOf(cmd *exec.Cmd) ([]figure, error) {
	out, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%w\n%s", err, out)
	}
	return parseFigures(string(out)), err
}

// parseFigures reads Go's benchmark format.
func parseFigures(out string) (figures []figure) {
	line := regexp.MustCompile(`(?m)^BenchmarkTarget(\w+)/(\S+)/(\d+)x\S*\s+\d+\s+(.*)`)
	for _, m := range line.FindAllStringSubmatch(out, -1) {
		times, _ := strconv.Atoi(m[3])
		for fields := strings.Fields(m[4]); len(fields) >= 2; fields = fields[2:] {
			if value, err := strconv.ParseFloat(fields[0], 64); err == nil {
				figures = append(figures, figure{m[1], m[2], size(times), fields[1], value})
			}
		}
	}
	return figures
}
