package fulltext

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"
)

const (
	// maxDraft is roughly the memory at which a draft is sealed, whatever the size of the events.
	maxDraft = 8 << 20
	// What a place and a new word add to that.
	placeCost, wordCost = 6, 64
)

// draft is a segment that is being made. Indexing is bound by misses of the processor's
// cache, so it keeps flat lists with no pointers, and sorts them only when it is sealed.
type draft struct {
	header
	seed     maphash.Seed
	numbers  map[uint64]uint32 // of the words, by their hashes; under one draft in a billion has a collision
	spelled  []byte            // the words by number, each after its length
	text     []uint32          // the number of the word at each place
	passages []byte
	lastID   int64
}

func newDraft(origin [16]byte, after int64) *draft {
	return &draft{header: header{Origin: origin, After: after}, seed: maphash.MakeSeed(), numbers: map[uint64]uint32{}}
}

func (d *draft) full() bool { return placeCost*len(d.text)+wordCost*len(d.numbers) >= maxDraft }

// add takes passages in the order of their ids.
func (d *draft) add(p passage) {
	start := len(d.text)
	for word := range words(p.text) {
		d.place(word)
	}
	d.place(sessionWord(p.session)) // which also keeps a phrase from running into the next passage
	d.passages = binary.AppendUvarint(binary.AppendUvarint(d.passages, uint64(p.id-d.lastID)), uint64(len(d.text)-start))
	d.lastID = p.id
}

func (d *draft) place(word string) {
	hash := maphash.String(d.seed, word)
	n, known := d.numbers[hash]
	if !known {
		n = uint32(len(d.numbers))
		d.numbers[hash], d.spelled = n, append(append(d.spelled, byte(len(word))), word...)
	}
	d.text = append(d.text, n)
}

// seal returns the bytes of the segment, which covers the events up to last. It leaves the draft empty, for those after.
func (d *draft) seal(last int64) []byte {
	lists := make([]struct{ end, last uint32 }, len(d.numbers))
	for place, n := range d.text {
		lists[n].end += uint32(bits.Len32(uint32(place)-lists[n].last|1)+6) / 7 // the size of a varint
		lists[n].last = uint32(place)
	}
	// Each word gets room in its bucket, and then the places fill it.
	var blocks [buckets + 1][]byte
	homes, spelled := make([]uint16, len(lists)), numbers(d.spelled)
	for n := range lists {
		word, size := spelled.piece(), lists[n].end
		home := bucketOf(word)
		block := binary.AppendUvarint(append(append(blocks[home], byte(len(word))), word...), uint64(size))
		homes[n], lists[n].end, lists[n].last = uint16(home), uint32(len(block)), 0
		blocks[home] = append(block, make([]byte, size)...)
	}
	for place, n := range d.text {
		lists[n].end += uint32(binary.PutUvarint(blocks[homes[n]][lists[n].end:], uint64(uint32(place)-lists[n].last)))
		lists[n].last = uint32(place)
	}
	blocks[buckets], d.Last, d.Places = d.passages, last, uint32(len(d.text))
	sealed := encode(d.header, blocks[:])
	clear(d.numbers)
	d.After, d.spelled, d.text, d.passages, d.lastID = last, d.spelled[:0], d.text[:0], d.passages[:0], 0
	return sealed
}
