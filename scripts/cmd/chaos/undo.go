//go:build linux

package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"

	"github.com/muyu-harness/muyu/shared/api"
)

// tree is the hash of each file of a workspace, by path. A folder's is that of nothing.
type tree map[string][sha256.Size]byte

func readTree(dir string) (tree, error) {
	files, root := tree{}, os.DirFS(dir)
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		} else if name == path.Dir(traces) {
			return fs.SkipDir
		}
		var content []byte
		if !entry.IsDir() {
			content, err = fs.ReadFile(root, name)
		}
		files[name] = sha256.Sum256(content)
		return err
	})
	return files, err
}

// compareTree names the paths of a workspace that are not as wanted.
func compareTree(dir string, want tree) error {
	got, err := readTree(dir)
	if err != nil || maps.Equal(got, want) {
		return err
	}
	paths := slices.Sorted(maps.Keys(got))
	paths = slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(paths, maps.Keys(want)))))
	return fmt.Errorf("in %s, these differ: %v", dir, slices.DeleteFunc(paths, func(p string) bool { return got[p] == want[p] }))
}

// moment is an idle session's files, and its steps that have changed any.
type moment struct {
	files tree
	steps []api.Step
}

func (u *user) mark(ctx context.Context) (moment, error) {
	changes, err := call(ctx, u.client, api.ShowChanges, api.ChangesRequest{Session: u.session, Limit: 1})
	if err != nil {
		return moment{}, err
	}
	files, err := readTree(u.workspace)
	return moment{files, changes.Steps}, err
}

// takeBack undoes all steps since a moment, which must bring back its files
// byte for byte. It may then redo them, which must bring back today's.
func (u *user) takeBack(ctx context.Context, then moment) error {
	now, err := u.mark(ctx)
	if err != nil {
		return err
	}
	steps := now.steps[min(len(then.steps), len(now.steps)):]
	for _, s := range steps {
		if len(s.Missed) > 0 {
			u.count("rounds not undone, for the gap " + string(s.Missed[0].Gap))
			return nil
		}
	}
	slices.Reverse(steps)
	if err := u.flip(ctx, api.UndoStep, steps, then.files); err != nil || u.chance(3) {
		return err
	}
	slices.Reverse(steps)
	return u.flip(ctx, api.RedoStep, steps, now.files)
}

func (u *user) flip(ctx context.Context, op api.Op[api.UndoRequest, api.UndoReply], steps []api.Step, want tree) error {
	for _, s := range steps {
		_, err := call(ctx, u.client, op, api.UndoRequest{Session: u.session, Step: s.Step})
		if api.Is(err, api.Conflict) { // it may be the repeat of a request that was carried out
			shown, again := call(ctx, u.client, api.ShowChanges, api.ChangesRequest{Session: u.session, From: s.Step, To: s.Step})
			if again != nil || len(shown.Steps) == 1 && shown.Steps[0].Undone == (op.Name == api.UndoStep.Name) {
				err = again
			}
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		} else if err != nil {
			u.broke(filesWhole, "%v", err)
			return nil
		}
	}
	if err := compareTree(u.workspace, want); err != nil {
		u.broke(filesWhole, "after %s of %d steps, %v", op.Name, len(steps), err)
	}
	u.count("trees compared after an undo or redo")
	return nil
}
