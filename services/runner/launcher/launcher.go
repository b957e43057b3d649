// Package launcher finds commands that would start a process out of the
// runner's reach. It guards against honest mistakes and is no security
// boundary: a name that is computed at run time passes.
package launcher

import "strings"

// maxDepth bounds the nesting of scripts within scripts that is looked into.
const maxDepth = 32

// Find returns the first detaching launcher in a "bash" or "powershell" script, or "".
func Find(language, script string) string {
	if language == "powershell" {
		return inPowerShell(script, 0)
	}
	return inBash(script, 0)
}

// program is a command's name without its folder, its letter case and ".exe".
func program(word string) string {
	return strings.TrimSuffix(strings.ToLower(word[strings.LastIndexAny(word, `/\`)+1:]), ".exe")
}

// inCommand judges one simple command of either language. A word that is not a constant is "".
func inCommand(words []string, depth int) string {
	if len(words) == 0 || depth > maxDepth {
		return ""
	}
	name, args := program(words[0]), words[1:]
	switch name {
	case "at", "schtasks", "systemd-run":
		return name
	case "sudo", "doas", "env", "nohup", "setsid", "exec", "command", "nice", "time", "timeout", "stdbuf", "xargs":
		return inCommand(wrapped(name, args), depth+1)
	case "eval":
		return inBash(strings.Join(args, " "), depth+1)
	}
	for i, arg := range args {
		switch rest, flag := args[i+1:], strings.ToLower(arg); {
		case len(rest) == 0:
		case (name == "bash" || name == "sh" || name == "zsh") && strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && strings.HasSuffix(arg, "c"):
			return inBash(rest[0], depth+1)
		case (name == "pwsh" || name == "powershell") && (flag == "-c" || flag == "-command"):
			return inPowerShell(strings.Join(rest, " "), depth+1)
		case name == "cmd" && flag == "/c":
			return inCommand(strings.Fields(strings.Join(rest, " ")), depth+1)
		}
	}
	return ""
}

// wrapped returns the command that a program such as sudo runs.
func wrapped(name string, args []string) []string {
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case name == "command" && strings.EqualFold(arg, "-v"):
			return nil
		case arg == "-u", arg == "-g", arg == "-s" && name == "timeout": // a name follows
			i++
		case arg == "" || !strings.ContainsAny(arg[:1], "-0123456789") && !strings.Contains(arg, "="):
			return args[i:]
		}
	}
	return nil
}
