package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/muyu-harness/muyu/cmd/muyu/terminal"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
)

type loginCommands struct {
	Login  loginCommand  `cmd:"" help:"Sign in with an API key, or connect a local server."`
	Logout logoutCommand `cmd:"" help:"Sign out, and erase the stored keys."`
}

type loginCommand struct {
	Provider   string `arg:"" optional:"" name:"provider-or-url" help:"deepseek (the default), deepseek-web, another provider of the settings, or a URL such as localhost:11434. The key is asked for, or read from standard input."`
	Name       string `help:"What to call a server that is given by its URL (default: local)."`
	Model      string `help:"The model to use, where there are several."`
	Browser    bool   `help:"For deepseek-web: sign in on DeepSeek's own page, in a throwaway browser profile."`
	AcceptRisk bool   `help:"For deepseek-web: accept its risks without being asked."`
	List       bool   `help:"Only list what you are signed in to."`
	JSON       bool   `help:"Print JSON."`
}

func (l loginCommand) Run(ctx context.Context, cfg config.Config) error {
	if l.List {
		return withClient(ctx, cfg, l.list)
	}
	req, err := l.request(ctx)
	if err != nil {
		return err
	}
	return withClient(ctx, cfg, func(ctx context.Context, c *client) error {
		for {
			result, err := c.logIn(ctx, req)
			switch interactive := term.IsTerminal(int(os.Stdin.Fd())); {
			case err != nil:
			case result.Outcome == api.LoginNeedsKey && interactive:
				fmt.Fprintln(os.Stderr, terminal.Text(result.Message+"."))
				if req.Key, err = askLine(ctx, "API key (not shown): ", true); err == nil && req.Key == "" {
					err = errors.New("no key was given")
				}
			case result.Outcome == api.LoginNeedsModel && interactive:
				req.Model, err = askModel(ctx, result.Models)
			default:
				return l.report(ctx, c, result)
			}
			if err != nil {
				return err
			}
		}
	})
}

// request gathers what must be known before the adapter is asked.
func (l loginCommand) request(ctx context.Context) (req api.LoginRequest, err error) {
	req = api.LoginRequest{Provider: strings.ToLower(l.Provider), Model: l.Model, Browser: l.Browser, AcceptRisk: l.AcceptRisk}
	switch {
	case strings.ContainsAny(l.Provider, ":/"):
		req.Provider, req.URL = l.Name, l.Provider
	case l.Name != "":
		return req, errors.New("--name is for a server that is given by its URL")
	case l.Browser && l.Provider == "":
		req.Provider = config.DeepSeekWeb
	}
	web, interactive := req.Provider == config.DeepSeekWeb, term.IsTerminal(int(os.Stdin.Fd()))
	if web {
		fmt.Fprintln(os.Stderr, api.WebChatRisk)
	}
	if web && !req.AcceptRisk {
		if !interactive {
			return req, errors.New("the web chat stays off; to turn it on all the same, add --accept-risk")
		}
		answer, err := askLine(ctx, "Turn it on all the same? Type yes: ", false)
		if req.AcceptRisk = strings.EqualFold(answer, "yes"); !req.AcceptRisk {
			return req, cmp.Or(err, errors.New("the web chat stays off"))
		}
	}
	switch {
	case req.Browser:
	case stdinIsPiped():
		req.Key, err = readStdin(ctx)
	case web && interactive:
		req.Key, err = askLine(ctx, "Paste userToken (not shown), or press Enter to sign in with a browser: ", true)
		req.Browser = req.Key == ""
	}
	return req, err
}

func (c *client) logIn(ctx context.Context, req api.LoginRequest) (api.LoginResult, error) {
	if req.Browser {
		fmt.Fprintln(os.Stderr, "Sign in in the browser window that opens. It closes by itself.")
	}
	result, err := api.LogIn.Call(ctx, c.Conn, req)
	if req.Browser && ctx.Err() != nil {
		leaving, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		_, _ = api.CancelLogin.Try(leaving, c.Conn, api.None{}) // or the window stays for the user to close
	}
	return result, err
}

func (l loginCommand) report(ctx context.Context, c *client, result api.LoginResult) error {
	switch {
	case l.JSON:
		if err := printJSON(result); err != nil {
			return err
		}
	case result.Login != nil:
		fmt.Println(terminal.Text("Signed in to " + describeLogin(*result.Login)))
		if model, err := api.DescribeModel.Call(ctx, c.Conn, api.DescribeRequest{}); err == nil {
			fmt.Println(terminal.Text("The default model is " + model.Model + "."))
		}
	}
	switch result.Outcome {
	case api.LoginOK:
		return nil
	case api.LoginNeedsKey:
		return errors.New(result.Message + " on standard input")
	case api.LoginNeedsModel:
		return fmt.Errorf("%s with --model: %s", result.Message, strings.Join(result.Models, ", "))
	}
	return errors.New(result.Message)
}

func (l loginCommand) list(ctx context.Context, c *client) error {
	list, err := api.ListLogins.Call(ctx, c.Conn, api.None{})
	if err != nil {
		return err
	}
	if l.JSON {
		return printJSON(list)
	}
	if len(list.Logins) == 0 {
		fmt.Println(noLogins)
	}
	for _, login := range list.Logins {
		fmt.Println(terminal.Text(describeLogin(login)))
	}
	return nil
}

const noLogins = "You are not signed in to any provider."

func describeLogin(l api.Login) string {
	text := fmt.Sprintf("%s (%s, %s).", l.Provider, l.URL, l.Model)
	if l.Keychain {
		text += " The secret is in the system's keychain."
	} else if l.File != "" {
		text += " The secret is in " + l.File + ", which only you can read."
	}
	if l.Variable != "" {
		text += " " + l.Variable + " is set, and is used instead."
	}
	return text
}

func askModel(ctx context.Context, models []string) (string, error) {
	for i, model := range models {
		fmt.Fprintf(os.Stderr, "%3d  %s\n", i+1, terminal.Line(model, 100))
	}
	answer, err := askLine(ctx, "Model (a number or a name): ", false)
	if n, notNumber := strconv.Atoi(answer); notNumber == nil && n >= 1 && n <= len(models) {
		answer = models[n-1]
	}
	return answer, err
}

type logoutCommand struct {
	Provider string `arg:"" optional:"" help:"Only this provider."`
}

func (l logoutCommand) Run(ctx context.Context, cfg config.Config) error {
	return withClient(ctx, cfg, func(ctx context.Context, c *client) error {
		list := api.LoginList{Logins: []api.Login{{Provider: l.Provider}}}
		if l.Provider == "" {
			var err error
			if list, err = api.ListLogins.Call(ctx, c.Conn, api.None{}); err != nil {
				return err
			}
		}
		if len(list.Logins) == 0 {
			fmt.Println(noLogins)
		}
		var errs []error
		for _, login := range list.Logins {
			_, err := api.LogOut.Call(ctx, c.Conn, api.LoginRef{Provider: login.Provider})
			if errs = append(errs, err); err == nil {
				fmt.Println(terminal.Text("Signed out of " + login.Provider + "."))
			}
		}
		return errors.Join(errs...)
	})
}
