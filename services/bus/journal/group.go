package journal

import "time"

const (
	maxGroup = 512
	// crowd is the number of writers at once from which a commit waits for them. Below it nobody is kept waiting.
	crowd = 8
	// patience is the longest that it waits, from its start.
	patience = 2 * time.Millisecond
)

// grouping decides which writes share a commit. Writers that were answered together come back within
// a moment, but not at once, and a commit that went ahead with the first would cost them several syncs.
type grouping struct {
	writes   chan *write
	expected int // the writers that there were at the last commit
}

// gather calls take with first and each write that joins it, until take fails. It returns them all.
func (g *grouping) gather(first *write, take func(*write) error) ([]*write, error) {
	var late <-chan time.Time
	if g.expected >= crowd {
		late = time.After(patience)
	}
	for group := []*write{first}; ; {
		if err := take(group[len(group)-1]); err != nil || len(group) == maxGroup {
			return group, err
		}
		if len(g.writes) > 0 {
			group = append(group, <-g.writes)
			continue
		}
		if late == nil || len(group) >= g.expected {
			return group, nil
		}
		select {
		case w := <-g.writes:
			group = append(group, w)
		case <-late:
			return group, nil
		}
	}
}

// committed comes before the group is answered, so that no writer counts twice.
func (g *grouping) committed(group []*write) { g.expected = len(group) + len(g.writes) }
