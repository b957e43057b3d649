//go:build unix

package sandbox

import (
	"slices"
	"strings"
	"testing"
)

func TestSeatbeltProfile(t *testing.T) {
	const odd = `/work/") (allow default) ("`
	policy := Policy{Hidden: []string{"/u/.muyu"}, Git: gitPaths{ReadOnly: []string{"/hooks"}}}
	args := policy.seatbeltArgs([]string{odd})
	profile := args[len(args)-2]
	position := func(rule, path string) int {
		i := slices.IndexFunc(args, func(arg string) bool { return strings.HasSuffix(arg, "="+path) })
		name, _, _ := strings.Cut(args[i], "=")
		return strings.Index(profile, rule+` (subpath (param "`+name+`")))`)
	}
	order := []int{0, position("(allow file-write*", odd), position("(deny file-write*", "/hooks"), position("(deny file-read* file-write*", "/u/.muyu")}
	if !slices.IsSorted(order) || strings.Contains(profile, odd) || strings.Count(profile, "(") != strings.Count(profile, ")") {
		t.Errorf("rules at %v in:\n%s", order, profile)
	}
	policy.Offline = true
	if !strings.Contains(profile, "remote ip") || strings.Contains(strings.Join(policy.seatbeltArgs(nil), " "), "remote ip") {
		t.Error("the network does not follow the offline setting")
	}
}
