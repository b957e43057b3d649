package fulltext

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"
)

// occurrences is where the words are that one word of a query finds.
type occurrences struct {
	lists []numbers // of gaps
	size  int
}

// match returns, in order, the ids of the passages that hold every phrase.
func (s segment) match(phrases []phrase) (ids []int64, err error) {
	found := map[sought]occurrences{}
	for _, word := range slices.Concat(phrases...) {
		if _, known := found[word]; !known {
			if found[word], err = s.find(word); err != nil || found[word].size == 0 {
				return nil, err
			}
		}
	}
	for i, p := range phrases {
		holders, err := s.passagesAt(s.ends(p, found))
		if i > 0 {
			holders = slices.DeleteFunc(holders, func(id int64) bool { _, both := slices.BinarySearch(ids, id); return !both })
		}
		if ids = holders; err != nil || len(ids) == 0 {
			return nil, err
		}
	}
	return ids, nil
}

func (s segment) find(word sought) (o occurrences, err error) {
	block, err := s.block(bucketOf(word.text))
	for text := []byte(word.text); len(block) > 0; {
		stored, gaps := block.piece(), block.piece()
		if bytes.HasPrefix(stored, text) && (word.prefix || len(stored) == len(text)) {
			o.lists, o.size = append(o.lists, gaps), o.size+len(gaps)
		}
	}
	return o, err
}

// ends has a bit for each place at which the phrase ends, or is nil if there is none.
// It takes the rarest words first, and so seldom needs the commonest.
func (s segment) ends(p phrase, found map[sought]occurrences) (ends []uint64) {
	order := make([]int, len(p))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(found[p[a]].size, found[p[b]].size) })
	size := (int(s.Places)+len(p))/64 + 1
	ends, fitting := slices.Repeat([]uint64{1<<64 - 1}, size), make([]uint64, size)
	for _, i := range order {
		var left uint64
		for _, gaps := range found[p[i]].lists {
			for end := uint64(len(p) - 1 - i); len(gaps) > 0; {
				gap, size := binary.Uvarint(gaps)
				gaps, end = gaps[size:], end+gap
				bit := ends[end/64] & (1 << (end % 64))
				fitting[end/64] |= bit
				left |= bit
			}
		}
		if left == 0 {
			return nil
		}
		ends, fitting = fitting, ends
		clear(fitting)
	}
	return ends
}

// passagesAt returns the ids of the passages that have one of the places.
func (s segment) passagesAt(places []uint64) (ids []int64, err error) {
	if places == nil {
		return nil, nil
	}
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
