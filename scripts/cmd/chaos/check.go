//go:build linux

package main

import (
	"context"
	"errors"
	"os"
	"regexp"
	"strings"
)

// A check judges what a trial left behind, and notes each breach in the
// record. It returns an error only if it could not finish.
type check func(context.Context) error

// checks has those first that do not start the stack again.
func (t *trial) checks() []check {
	return []check{t.checkWork, t.checkFlatness, t.checkProcesses, t.checkCrashes, t.checkFiles, t.checkDatabases, t.checkLog, t.checkProjections}
}

func (t *trial) checkAll(ctx context.Context) (err error) {
	for _, check := range t.checks() {
		err = errors.Join(err, check(ctx))
	}
	return err
}

func (t *trial) checkWork(context.Context) error {
	for _, kind := range t.missingWork() {
		t.broke(allKindsSeen, "none of: %s", kind)
	}
	return nil
}

func (t *trial) checkProcesses(ctx context.Context) error {
	return noneLeft.breaks(t.awaitGone(ctx, func(process) bool { return true }))
}

// checkCrashes finds what the supervisor's restarts would hide.
func (t *trial) checkCrashes(context.Context) error {
	text, err := os.ReadFile(t.home.Path("muyu.log"))
	crash := regexp.MustCompile(`^panic: |^fatal error: |DATA RACE|panicked|msg=restarting`)
	for line := range strings.Lines(string(text)) {
		if crash.MatchString(line) && !strings.Contains(line, "signal: killed") {
			t.broke(noCrash, "muyu.log has: %s", strings.TrimSpace(line))
		}
	}
	return noCrash.breaks(err)
}

func (t *trial) checkFiles(context.Context) error {
	for workspace, want := range t.trees {
		if err := compareTree(workspace, want); want != nil && err != nil {
			t.broke(filesWhole, "at the end, %v", err)
		}
	}
	return nil
}
