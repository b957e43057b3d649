package fulltext

import (
	"bytes"
	"cmp"
	"math"
	"math/bits"
	"slices"
)

// matcher finds the passages that hold every one of some phrases. It takes the rarest
// words first, as far as the sizes of their buckets tell, and so seldom reads the commonest.
type matcher struct {
	phrases       []phrase
	ends, fitting []uint64 // a bit for each place; they are kept from one segment to the next
}

// match returns the ids in order.
func (m *matcher) match(s segment) (ids []int64, err error) {
	byRarity := func(a, b sought) int { return cmp.Compare(s.blockSize(a.bucket()), s.blockSize(b.bucket())) }
	for _, p := range m.phrases {
		slices.SortFunc(p, byRarity)
	}
	slices.SortFunc(m.phrases, func(a, b phrase) int { return byRarity(a[0], b[0]) })
	for i, p := range m.phrases {
		if found, err := m.findEnds(s, p); !found {
			return nil, err
		}
		holders, err := s.passagesAt(m.ends)
		if i > 0 {
			holders = slices.DeleteFunc(holders, func(id int64) bool { _, both := slices.BinarySearch(ids, id); return !both })
		}
		if ids = holders; len(ids) == 0 {
			return nil, err
		}
	}
	return ids, nil
}

// findEnds leaves in m.ends the places at which the phrase ends, if there are any.
func (m *matcher) findEnds(s segment, p phrase) (found bool, err error) {
	size := (int(s.Places)+len(p))/64 + 1
	for i, word := range p {
		lists, err := s.find(word)
		if len(lists) == 0 {
			return false, err
		}
		if i == 0 {
			m.ends, m.fitting = slices.Grow(m.ends[:0], size)[:size], slices.Grow(m.fitting[:0], size)[:size]
			for n := range m.ends {
				m.ends[n] = math.MaxUint64
			}
		}
		clear(m.fitting)
		var left uint64
		for _, gaps := range lists {
			left |= narrow(m.fitting, m.ends, gaps, uint64(word.toEnd))
		}
		if m.ends, m.fitting = m.fitting, m.ends; left == 0 {
			return false, nil
		}
	}
	return true, nil
}

// narrow copies those bits of ends that lie so far after one of the places, and returns 0 if there
// is none. It reads the varints with no branch, since their lengths cannot be predicted.
func narrow(fitting, ends []uint64, gaps numbers, end uint64) (left uint64) {
	var shift uint64
	for _, b := range gaps {
		more := uint64(b >> 7)
		end += uint64(b&0x7f) << (shift % 64)
		shift = (shift + 7) & -more
		bit := ends[end/64] & ((1 - more) << (end % 64))
		fitting[end/64] |= bit
		left |= bit
	}
	return left
}

// find returns the gaps of each word that is sought.
func (s segment) find(word sought) (lists []numbers, err error) {
	block, err := s.block(word.bucket())
	for text := []byte(word.text); len(block) > 0; {
		stored, gaps := block.piece(), block.piece()
		if bytes.HasPrefix(stored, text) && (word.prefix || len(stored) == len(text)) {
			lists = append(lists, gaps)
		}
	}
	return lists, err
}

// passagesAt returns the ids of the passages that have one of the places.
func (s segment) passagesAt(places []uint64) (ids []int64, err error) {
	passages, err := s.block(buckets)
	if err != nil {
		return nil, err
	}
	id, end := int64(0), 0
	for i, set := range places {
		for ; set != 0; set &= set - 1 {
			if place := 64*i + bits.TrailingZeros64(set); place >= end {
				for place >= end {
					id, end = id+int64(passages.next()), end+passages.next()
				}
				ids = append(ids, id)
			}
		}
	}
	return ids, nil
}
