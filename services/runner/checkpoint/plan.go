package checkpoint

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/muyu-harness/muyu/services/runner/disk"
	"github.com/muyu-harness/muyu/services/runner/text"
	"github.com/muyu-harness/muyu/shared/event"
)

// reverse returns what current becomes when the change from before to after is taken out of it.
func reverse(before, after, current *disk.File) (*disk.File, error) {
	switch {
	case current.Equal(after):
		return before, nil
	case current.Equal(before):
		return current, nil
	case current == nil:
		return nil, errors.New("it has been deleted since")
	case after == nil:
		if sameContent(current, before) {
			return current, nil
		}
		return nil, errors.New("it has been created again since")
	case before == nil || before.Mode.Type() != after.Mode.Type() || current.Mode.Type() != after.Mode.Type():
		if sameContent(current, after) {
			return before, nil
		}
		return nil, errors.New("it has been changed since")
	}
	// Only the permission bits that the step changed go back.
	changed := before.Mode ^ after.Mode
	result := &disk.File{Mode: current.Mode&^changed | before.Mode&changed, Content: current.Content}
	if sameContent(current, after) {
		result.Content = before.Content
	} else if !sameContent(before, after) && !sameContent(current, before) {
		var err error
		if result.Content, err = merge(after, current, before); err != nil {
			return nil, err
		}
	}
	return result, nil
}

func sameContent(a, b *disk.File) bool {
	return a != nil && b != nil && a.Mode.Type() == b.Mode.Type() && bytes.Equal(a.Content, b.Content)
}

func merge(base, current, target *disk.File) ([]byte, error) {
	var texts [3]string
	var encodings [3]text.Encoding
	for i, f := range [...]*disk.File{base, current, target} {
		var ok bool
		if texts[i], encodings[i], ok = text.Decode(f.Content); !ok || !f.Mode.IsRegular() {
			return nil, errors.New("it has been changed since, and is not text")
		} else if text.TooLong(texts[i]) {
			return nil, errors.New("it has been changed since, and has too many lines to merge")
		}
	}
	merged, line := text.Merge(texts[0], texts[1], texts[2])
	if line > 0 {
		return nil, fmt.Errorf("the same lines have been changed since, at line %d", line)
	}
	if encodings[1] == encodings[0] {
		return encodings[2].Encode(merged), nil
	}
	return encodings[1].Encode(merged), nil
}

// plan is how to reverse some changes in the workspace as it is now.
type plan struct {
	changes   []event.FileChange // by path
	conflicts []event.Obstacle
	report    report
}

// newPlan changes nothing in the workspace. With keep, it puts in the store what carrying it out, and reversing that, will need.
func (w *workspace) newPlan(changes []event.FileChange, keep bool) (*plan, error) {
	p := &plan{report: report{limit: defaultFiles}}
	shown, removed := map[string]bool{}, map[string]bool{}
	for _, c := range withoutParents(changes) {
		shown[c.Path] = true
	}
	// Folders come after what is in them, which decides whether they can go.
	files := byFile(changes)
	var order, folders []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if last := files[name][len(files[name])-1].After; last != nil && last.Mode.IsDir() {
			folders = append(folders, name)
		} else {
			order = append(order, name)
		}
	}
	slices.Reverse(folders)
	becomesFolder := map[string]bool{}
	for _, name := range append(order, folders...) {
		path := disk.Path(w.folder, name)
		current, result, err := w.reverseAt(path, files[name], becomesFolder[filepath.Dir(path)])
		if err == nil && isFolder(current) && !isFolder(result) && !emptied(path, removed) {
			if result == nil {
				continue // it stays for the sake of what others have put in it
			}
			err = errors.New("the folder has other files in it now")
		}
		if err != nil {
			p.conflicts = append(p.conflicts, event.Obstacle{Path: name, Reason: disk.Cause(err)})
			continue
		}
		if result.Equal(current) {
			continue
		}
		removed[path], becomesFolder[path] = result == nil, isFolder(result) && !isFolder(current)
		change := event.FileChange{Path: name, Before: versionOf(current), After: versionOf(result)}
		if keep {
			_, first := w.store.keep(current)
			if _, err := w.store.keep(result); err != nil || first != nil {
				return nil, errors.Join(first, err)
			}
		}
		if p.changes = append(p.changes, change); shown[name] {
			p.report.add(change, current, result)
		}
	}
	slices.SortFunc(p.changes, byPath)
	return p, nil
}

// reverseAt returns what a path holds, and what it should. In a folder that is yet to be made it holds nothing.
func (w *workspace) reverseAt(path string, changes []event.FileChange, inNewFolder bool) (current, result *disk.File, err error) {
	if w.hidden(path) {
		return nil, nil, errors.New("the sandbox hides it")
	}
	if !inNewFolder {
		if current, err = disk.Load(path); err != nil {
			return nil, nil, err
		}
	}
	result = current
	for _, c := range slices.Backward(changes) {
		before, after, err := w.store.sides(c)
		if err == nil {
			result, err = reverse(before, after, result)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	return current, result, nil
}

func isFolder(f *disk.File) bool { return f != nil && f.Mode.IsDir() }

// emptied reports whether all that is in a folder is to be removed.
func emptied(folder string, removed map[string]bool) bool {
	entries, err := os.ReadDir(folder)
	return err == nil && !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !removed[filepath.Join(folder, e.Name())] })
}
