package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/muyu-harness/muyu/cmd/muyu/terminal"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/event"
)

const (
	sessionTime = "2006-01-02 15:04"
	// settleWait keeps the list working while the agent is away, or cannot write.
	settleWait = 6 * time.Second
)

type sessionListCommand struct {
	Here     bool   `help:"Only those of the current folder."`
	Archived bool   `help:"The archived ones instead."`
	Parent   string `placeholder:"ID" help:"This session's subagents instead."`
	Limit    int    `short:"n" default:"50" help:"At most this many."`
	JSON     bool   `help:"Print JSON."`
}

func (l sessionListCommand) Run(ctx context.Context, cfg config.Config) error {
	return withClient(ctx, cfg, func(ctx context.Context, c *client) error {
		req := api.ListRequest{Archived: l.Archived, Parent: l.Parent, Limit: l.Limit}
		if l.Here {
			req.Cwd = c.cwd
		}
		list, err := api.ListSessions.Call(ctx, c.Conn, req)
		if slices.ContainsFunc(list.Sessions, func(s api.Summary) bool { return s.Status == api.Running }) {
			// One whose command line was killed is running until the agent has noticed.
			patience, cancel := context.WithTimeout(ctx, settleWait)
			defer cancel()
			if _, unsettled := api.SettleSessions.Call(patience, c.Conn, api.None{}); unsettled == nil {
				list, err = api.ListSessions.Call(ctx, c.Conn, req)
			}
		}
		switch {
		case err != nil:
			return err
		case l.JSON:
			return printJSON(list)
		case list.Total == 0:
			fmt.Println("There is no session.")
			return nil
		case list.Total > len(list.Sessions):
			defer fmt.Fprintf(os.Stderr, "%d of %d; --limit shows more.\n", len(list.Sessions), list.Total)
		}
		table := terminal.NewTable(os.Stdout)
		fmt.Fprintln(table, "SESSION\tSTATUS\tUSED\tFOLDER\tTITLE")
		for _, s := range list.Sessions {
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", s.Session, s.Status, s.Updated.Local().Format(sessionTime), terminal.Line(s.Cwd, 60), terminal.Line(titleOf(s), 60))
		}
		return table.Flush()
	})
}

// latestSessions returns up to two of the folder's sessions, the last used first, archived or not.
// It passes over those of schedules and rules, which the user may not know of.
func (c *client) latestSessions(ctx context.Context, wanted func(api.Summary) bool) (latest []api.Summary, err error) {
	for _, archived := range []bool{false, true} {
		for req := (api.ListRequest{Cwd: c.cwd, Archived: archived, Limit: 4}); ; req.Limit *= 16 {
			list, err := api.ListSessions.Call(ctx, c.Conn, req)
			if err != nil {
				return nil, err
			}
			found := slices.DeleteFunc(list.Sessions, func(s api.Summary) bool { return event.Automated(s.Session) || !wanted(s) })
			if len(found) >= 2 || list.Total <= req.Limit {
				latest = append(latest, found...)
				break
			}
		}
	}
	slices.SortFunc(latest, func(a, b api.Summary) int { return cmp.Compare(b.Seq, a.Seq) })
	return latest[:min(2, len(latest))], nil
}

func titleOf(s api.Summary) string {
	if s.Manual {
		return cmp.Or(s.Title, "(direct tool calls)")
	}
	return cmp.Or(s.Title, "(no message yet)")
}

type sessionSearchCommand struct {
	Words   []string `arg:"" help:"All must be there. Double quotes within an argument make a phrase."`
	Session string   `placeholder:"ID" help:"Only in this session."`
	Limit   int      `short:"n" default:"20" help:"At most this many hits."`
	JSON    bool     `help:"Print JSON."`
}

// Run fails if nothing is found, as grep does.
func (s sessionSearchCommand) Run(ctx context.Context, cfg config.Config) error {
	return withClient(ctx, cfg, func(ctx context.Context, c *client) error {
		defer time.AfterFunc(2*time.Second, func() { fmt.Fprintln(os.Stderr, "Indexing what is new…") }).Stop()
		req, all := api.FindRequest{Query: strings.Join(s.Words, " "), Session: s.Session}, api.FindReply{Hits: []api.FindHit{}}
		for more := true; more; more = all.Next != 0 && len(all.Hits) < s.Limit {
			req.Limit, req.Next = s.Limit-len(all.Hits), all.Next
			page, err := api.SearchSessions.Call(ctx, c.Conn, req)
			if err != nil {
				return err
			}
			all.Hits, all.Next = append(all.Hits, page.Hits...), page.Next
		}
		var err error
		if s.JSON {
			err = printJSON(all)
		} else {
			printHits(all.Hits)
		}
		if len(all.Hits) == 0 {
			fmt.Fprintln(os.Stderr, "Nothing matches.")
			return exitCode(1)
		}
		return err
	})
}

func printHits(hits []api.FindHit) {
	for i, hit := range hits {
		if i == 0 || hits[i-1].Session != hit.Session {
			fmt.Printf("%s  %s\n", hit.Session, terminal.Line(hit.Title, 60))
		}
		fmt.Printf("  %s  %s  %s\n    %s\n", hit.Time.Local().Format(sessionTime), hit.Role, terminal.Line(hit.Event, 256), terminal.Text(hit.Before+hit.Match+hit.After))
	}
}

type sessionDiskCommand struct {
	JSON bool `help:"Print JSON."`
}

func (d sessionDiskCommand) Run(ctx context.Context, cfg config.Config) error {
	return withClient(ctx, cfg, func(ctx context.Context, c *client) error {
		report, err := api.ReportDisk.Call(ctx, c.Conn, api.None{})
		if err != nil {
			return err
		}
		if d.JSON {
			return printJSON(report)
		}
		row := func(bytes int64, what string) { fmt.Printf("%10.2f MB  %s\n", float64(bytes)/1e6, terminal.Text(what)) }
		row(report.Bytes, report.Home)
		for _, part := range report.Parts {
			row(part.Bytes, "  "+part.Name)
		}
		if len(report.Sessions) > 0 {
			fmt.Println("\nThe largest sessions:")
		}
		for _, s := range report.Sessions {
			row(s.Bytes, s.Session+"  "+terminal.Line(s.Title, 60))
		}
		if report.KeepDays == 0 {
			fmt.Println("\nSessions are kept until you delete them; sessions.keep_days changes that.")
		} else {
			fmt.Printf("\nA session that is not archived is deleted after %d days without use.\n", report.KeepDays)
		}
		return nil
	})
}
