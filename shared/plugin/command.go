package plugin

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Command is a program to run, with no shell.
type Command struct {
	Args, Env []string
	Dir       string
}

// Path finds the program. A relative path is taken from Dir.
func (c Command) Path() (string, error) {
	program := c.Args[0]
	if filepath.Base(program) != program && !filepath.IsAbs(program) {
		program = filepath.Join(c.Dir, program)
	}
	return exec.LookPath(program)
}

// Expander fills in ${NAME} and ${NAME:-default}, from Own and then from the environment.
type Expander struct {
	Own     map[string]string
	Secrets []string // the values that may be keys
	Read    []string // the variables that it looked for in the environment
	Err     error    // names the first variable that was not set
}

// Text expands one string. A lone $ stays, as passwords and patterns need.
func (e *Expander) Text(text string) string {
	before, rest, _ := strings.Cut(text, "${")
	reference, after, closed := strings.Cut(rest, "}")
	if !closed {
		return text
	}
	name, fallback, optional := strings.Cut(reference, ":-")
	value, set := e.Own[name]
	if !set {
		value, set = os.LookupEnv(name)
		e.Read, e.Secrets = append(e.Read, name), append(e.Secrets, value)
	}
	if !set && !optional && e.Err == nil {
		e.Err = fmt.Errorf("the variable %s is not set; set it, and start Muyu again", name)
	}
	return before + cmp.Or(value, fallback) + e.Text(after)
}

// Values expands a table of variables or headers.
func (e *Expander) Values(table map[string]string) map[string]string {
	expanded := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(table)) {
		expanded[name] = e.Text(table[name])
		e.Secrets = append(e.Secrets, strings.TrimPrefix(expanded[name], "Bearer "))
	}
	return expanded
}

// Command expands a command, whose environment is base, then Own, then env.
func (e *Expander) Command(args []string, dir string, base []string, env map[string]string) Command {
	c := Command{Dir: dir, Env: slices.Clone(base)}
	for _, arg := range args {
		c.Args = append(c.Args, e.Text(arg))
	}
	for _, table := range []map[string]string{e.Own, e.Values(env)} {
		for _, name := range slices.Sorted(maps.Keys(table)) {
			c.Env = append(c.Env, name+"="+table[name])
		}
	}
	return c
}
