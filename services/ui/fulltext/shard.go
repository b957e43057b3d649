package fulltext

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
)

// smallSegment is the size below which a segment is made again along with the events after it.
const smallSegment = 1 << 20

// shard is an open file of the index: segments, each starting where the one before ends.
// It is never synced, and a failure to write it is ignored: what is missing or does
// not pass its checksums is made again, so a full disk only makes searches slower.
type shard struct {
	file     *os.File // nil if it cannot be opened; its methods then fail
	segments []segment
}

// openShard reads the starts of the segments, as far as they are whole.
func openShard(path string) *shard {
	_ = os.MkdirAll(filepath.Dir(path), 0o700)
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		file, _ = os.Open(path)
	}
	s := &shard{file: file}
	for {
		next, err := readSegment(file, s.size())
		if err != nil {
			return s
		}
		s.segments = append(s.segments, next)
	}
}

func (s *shard) close() { _ = s.file.Close() }

func (s *shard) size() (size int64) {
	for _, g := range s.segments {
		size += g.size()
	}
	return size
}

// cut drops the first segment that is not good, and those after it.
func (s *shard) cut(good func(segment) bool) {
	if n := slices.IndexFunc(s.segments, func(g segment) bool { return !good(g) }); n >= 0 {
		s.segments = s.segments[:n]
	}
}

// last is the seq up to which the shard reaches, or start if it is empty.
func (s *shard) last(start int64) int64 {
	if len(s.segments) == 0 {
		return start
	}
	return s.segments[len(s.segments)-1].Last
}

// gather drops the small segments at the end that are no longer than what follows them up to end.
// So however many searches each add a few events, the segments stay few.
func (s *shard) gather(end int64) {
	for _, g := range slices.Backward(s.segments) {
		if g.size() >= smallSegment || g.Last-g.After > 2*(end-g.Last) {
			return
		}
		s.segments = s.segments[:len(s.segments)-1]
	}
}

// add stores a sealed draft in the place of all that follows the segments.
func (s *shard) add(sealed []byte) (segment, error) {
	at := s.size()
	if s.file.Truncate(at) == nil {
		if _, err := s.file.WriteAt(sealed, at); err != nil {
			_ = s.file.Truncate(at) // the log needs the room more
		} else if stored, err := readSegment(s.file, at); err == nil {
			s.segments = append(s.segments, stored)
		}
	}
	return readSegment(bytes.NewReader(sealed), 0)
}

// mayHold reports whether a word of the session can be in the file, where a search finds it or not.
func (s *shard) mayHold(session string) bool {
	if info, err := s.file.Stat(); err != nil || info.Size() != s.size() {
		return true
	}
	return slices.ContainsFunc(s.segments, func(g segment) bool {
		found, err := g.find(sought{text: sessionWord(session)})
		return err != nil || len(found) > 0
	})
}
