// Command bench measures Muyu against each of its targets, through each interface
// that users call, at the usual size and at ten times that. The method is in docs/performance.md.
package main

import (
	"flag"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
)

// plan says what to measure.
type plan struct {
	binary, model string
	targets       []target
	sizes         []size
}

func main() {
	log.SetFlags(0)
	binary := flag.String("muyu", "bin/muyu", "the binary for the rows of a whole task")
	model := flag.String("model", "", "base URL of a model, which then decides the steps (default: a stand-in that answers at once)")
	only := flag.String("only", "", "measure the targets whose names match this regular expression")
	quick := flag.Bool("quick", false, "leave out the runs at ten times the size")
	flag.Parse()
	names, err := regexp.Compile(*only)
	if err != nil {
		log.Fatalf("-only: %v", err)
	}
	p := plan{model: *model, sizes: []size{usual, tenfold}}
	if p.binary, err = filepath.Abs(*binary); err != nil {
		log.Fatal(err)
	}
	if *quick || *model != "" {
		p.sizes = p.sizes[:1]
	}
	p.targets = slices.DeleteFunc(targets(), func(t target) bool { return !names.MatchString(t.name) })
	if *model != "" { // the others need a model that does as it is told
		p.targets = slices.DeleteFunc(p.targets, func(t target) bool {
			return !slices.Contains([]string{"LongStep", "AutoStep", "Cold", "Attached", "Memory"}, t.benchmark)
		})
	}
	if len(p.targets) == 0 {
		log.Fatalf("no target's name matches %q; the names are in docs/performance.md", *only)
	}

	figures, err := p.measure()
	met := report(os.Stdout, p.targets, figures)
	if err != nil {
		log.Fatal(err)
	}
	if !met {
		os.Exit(1)
	}
}
