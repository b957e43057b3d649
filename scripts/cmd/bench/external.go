package main

import (
	"bytes"
	"fmt"
	"log"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
)

// goBenchmarks runs a package's BenchmarkTargetNAME/INTERFACE/SIZEx.
func goBenchmarks(pkg string) *source {
	return &source{func(_ plan, benchmarks []string, size size) ([]figure, error) {
		return figuresOf(exec.Command("go", "test", pkg, "-run", "^$", "-timeout", "1h",
			"-bench", fmt.Sprintf("^BenchmarkTarget(%s)$/./^%dx$", strings.Join(benchmarks, "|"), size)))
	}}
}

// browserBenchmarks needs Node and Chromium. One run gives both sizes.
func browserBenchmarks() *source {
	return &source{func(_ plan, _ []string, size size) ([]figure, error) {
		if size != usual {
			return nil, nil
		}
		return figuresOf(exec.Command("sh", "-c", "cd services/ui/web && npm ci --silent && npm run --silent bench"))
	}}
}

// check is a guarantee, which a command shows by its success.
func check(through string, args ...string) *source {
	return &source{func(_ plan, benchmarks []string, size size) ([]figure, error) {
		if size != usual {
			return nil, nil
		}
		result := figure{benchmarks[0], through, usual, "failures", 0}
		out, err := exec.Command(args[0], args[1:]...).CombinedOutput()
		if err != nil || bytes.Contains(out, []byte("no tests to run")) {
			result.value = 1
		}
		log.Printf("%s", out)
		return []figure{result}, nil
	}}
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
