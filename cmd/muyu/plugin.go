package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/muyu-harness/muyu/cmd/muyu/install"
	"github.com/muyu-harness/muyu/cmd/muyu/terminal"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/plugin"
)

type pluginCommand struct {
	List   pluginList   `cmd:"" default:"withargs" help:"List the installed plugins."`
	Add    pluginAdd    `cmd:"" help:"Check a plugin, and install it."`
	Update pluginUpdate `cmd:"" help:"Fetch plugins again from where they came, check them, and install what has changed."`
	Remove pluginRemove `cmd:"" help:"Stop a plugin, and delete it with its data."`
}

type pluginList struct {
	JSON bool `help:"Print JSON."`
}

func (l pluginList) Run(ctx context.Context, cfg config.Config) error {
	return withClient(ctx, cfg, func(ctx context.Context, c *client) error {
		list, err := api.ListPlugins.Call(ctx, c.Conn, api.None{})
		if err != nil || l.JSON {
			return printUnless(err, list)
		}
		var rows [][]string
		for _, p := range list.Plugins {
			rows = append(rows, []string{p.Name, p.Version, p.Source, cmp.Or(p.Problem, p.Description)})
		}
		if rows == nil {
			fmt.Println("There are no plugins. Add one with `muyu plugin add FOLDER|URL`.")
		}
		return printRows(rows)
	})
}

func withStore(ctx context.Context, cfg config.Config, use func(context.Context, *install.Store) error) error {
	if cfg.Bus.Join {
		return errors.New("plugins live on the host that runs the stack; run this there")
	}
	return withClient(ctx, cfg, func(ctx context.Context, c *client) error {
		store, err := install.Open(cfg, c.Conn)
		if err != nil {
			return err
		}
		return errors.Join(use(ctx, store), store.Close())
	})
}

type consent struct {
	Check bool `help:"Only print the check."`
	Yes   bool `short:"y" help:"Agree to all that the check asks about."`
}

type pluginAdd struct {
	Source  string  `arg:"" help:"A folder, or a git URL with an optional #BRANCH or #TAG."`
	Consent consent `embed:""`
}

func (a pluginAdd) Run(ctx context.Context, cfg config.Config) error {
	return withStore(ctx, cfg, func(ctx context.Context, store *install.Store) error {
		p, err := store.Stage(ctx, a.Source)
		if err != nil {
			return err
		}
		return a.Consent.install(ctx, store, p, plugin.Installed{})
	})
}

type pluginUpdate struct {
	Names   []string `arg:"" optional:"" help:"The plugins; by default all."`
	Consent consent  `embed:""`
}

func (u pluginUpdate) Run(ctx context.Context, cfg config.Config) error {
	if len(u.Names) == 0 {
		for _, p := range plugin.List(cfg.Home) {
			u.Names = append(u.Names, p.Name)
		}
	}
	return withStore(ctx, cfg, func(ctx context.Context, store *install.Store) (failures error) {
		for _, name := range u.Names {
			if failures = errors.Join(failures, u.update(ctx, store, name)); ctx.Err() != nil {
				break
			}
		}
		return failures
	})
}

func (u pluginUpdate) update(ctx context.Context, store *install.Store, name string) error {
	old, err := store.Find(name)
	if err != nil {
		return err
	} else if old.Problem != "" {
		return fmt.Errorf("%s: %s", old.Name, old.Problem)
	}
	switch p, err := store.Stage(ctx, old.Source); {
	case err != nil:
		return err
	case p.Name != old.Name:
		return fmt.Errorf("the source of %s now holds the plugin %s; remove the one and add the other", old.Name, p.Name)
	case p.Digest != old.Digest:
		return u.Consent.install(ctx, store, p, old)
	}
	fmt.Println(old.Name, "is up to date.")
	return nil
}

func (c consent) install(ctx context.Context, store *install.Store, p, old plugin.Installed) error {
	title := terminal.Line(strings.TrimSpace(p.Name+" "+p.Version), 80)
	fmt.Println(title, "from", terminal.Line(p.Summary().Source, 400))
	items := store.Check(ctx, p, old)
	for _, item := range items {
		mark := " "
		if item.Confirm {
			mark = "!"
		}
		// Nothing is cut short, since the end of a command matters as much as its start.
		fmt.Printf("%s %-7s  %-8s  %s\n", mark, item.Verdict, item.Topic, terminal.Line(item.Detail, 1<<30))
	}
	switch {
	case slices.ContainsFunc(items, func(i install.Item) bool { return i.Verdict == install.NotMet }):
		return fmt.Errorf("%s was not installed, because of what is not met", title)
	case c.Check:
		return nil
	case c.Yes || !slices.ContainsFunc(items, func(i install.Item) bool { return i.Confirm }):
	case !term.IsTerminal(int(os.Stdin.Fd())):
		return fmt.Errorf("%s was not installed; to agree to the lines marked !, add --yes", title)
	case !agrees(ctx, "Agree to the lines marked !, and install it?"):
		return fmt.Errorf("%s was not installed", title)
	}
	if err := store.Commit(ctx, p, old); err != nil {
		return err
	}
	fmt.Printf("Installed %s. New sessions have it.\n", title)
	return nil
}

type pluginRemove struct {
	Name string `arg:""`
}

func (r pluginRemove) Run(ctx context.Context, cfg config.Config) error {
	err := withStore(ctx, cfg, func(ctx context.Context, store *install.Store) error {
		p, err := store.Find(r.Name)
		if err != nil {
			return err
		}
		return store.Remove(ctx, p)
	})
	if err == nil {
		fmt.Printf("Removed %s.\n", r.Name)
	}
	return err
}
