package files

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/home"
)

// BenchmarkSearch runs glob and grep, confined, over Go's own source, each beside ripgrep.
func BenchmarkSearch(b *testing.B) {
	out, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		b.Fatal(err)
	}
	source, _ := filepath.EvalSymlinks(filepath.Join(strings.TrimSpace(string(out)), "src"))
	t, call := tools{cfg: config.Default(home.Dir(b.TempDir()))}, api.Call{Cwd: source, Confined: true}
	beside := func(name string, ours func() error, args ...string) {
		b.Run(name+"/muyu", func(b *testing.B) {
			for b.Loop() {
				if err := ours(); err != nil {
					b.Fatal(err)
				}
			}
		})
		b.Run(name+"/rg", func(b *testing.B) {
			for b.Loop() {
				if _, err := exec.Command("rg", append(args, "--hidden", source)...).Output(); err != nil {
					b.Skip("rg: ", err)
				}
			}
		})
	}
	beside("glob", func() error {
		_, err := t.glob(b.Context(), call, globArgs{"**/*_test.go"})
		return err
	}, "--files", "--glob", "*_test.go")
	for _, c := range [][2]string{
		{"literal", "ErrUnexpectedEOF"}, {"common", "return"}, {"any_case", "(?i)deadline exceeded"}, {"alternatives", "TODO|FIXME|XXX"},
		{"method", `func \(\w+ \*\w+\) Close\(`}, {"no_literal", `\b[A-Z]{4,}\d{3}\b`}, {"chinese", `\p{Han}+`},
	} {
		beside(c[0], func() error {
			_, err := t.grep(b.Context(), call, grepArgs{Pattern: c[1]})
			return err
		}, "--line-number", c[1])
	}
}
