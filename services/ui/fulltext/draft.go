package fulltext

import (
	"encoding/binary"
	"hash/crc32"
)

const (
	// maxDraft is roughly the memory at which a draft is sealed, whatever the size of the events.
	maxDraft = 12 << 20
	// What a place and a new word add to that.
	placeCost, wordCost = 2, 100
)

// draft is a segment that is being made.
type draft struct {
	header
	words    map[string]*places
	passages []byte
	lastID   int64
}

type places struct {
	last uint32
	gaps []byte
}

func newDraft(origin [16]byte, after int64) *draft {
	return &draft{header: header{Origin: origin, After: after}, words: map[string]*places{}}
}

func (d *draft) full() bool { return placeCost*int(d.Places)+wordCost*len(d.words) >= maxDraft }

// add takes passages in the order of their ids.
func (d *draft) add(p passage) {
	start := d.Places
	for word := range words(p.text) {
		d.place(word)
	}
	d.place([]byte(sessionWord(p.session))) // which also keeps a phrase from running into the next passage
	d.passages = binary.AppendUvarint(binary.AppendUvarint(d.passages, uint64(p.id-d.lastID)), uint64(d.Places-start))
	d.lastID = p.id
}

func (d *draft) place(word []byte) {
	p := d.words[string(word)]
	if p == nil {
		p = &places{}
		d.words[string(word)] = p
	}
	p.gaps, p.last = binary.AppendUvarint(p.gaps, uint64(d.Places-p.last)), d.Places
	d.Places++
}

// seal returns the bytes of the segment, which covers the events up to last.
func (d *draft) seal(last int64) []byte {
	var sorted [buckets][]string
	size := tableEnd + len(d.passages)
	for word, p := range d.words {
		n := bucketOf(word)
		sorted[n], size = append(sorted[n], word), size+len(word)+len(p.gaps)+4
	}
	out := make([]byte, tableEnd, size)
	for n := range buckets + 1 {
		start := len(out)
		if n == buckets {
			out = append(out, d.passages...)
		} else {
			for _, word := range sorted[n] {
				out = appendPiece(appendPiece(out, word), d.words[word].gaps)
			}
		}
		binary.LittleEndian.PutUint32(out[tableStart+8*n:], uint32(len(out)-tableEnd))
		binary.LittleEndian.PutUint32(out[tableStart+8*n+4:], crc32.ChecksumIEEE(out[start:]))
	}
	d.Last = last
	_, _ = binary.Encode(out[4:], binary.LittleEndian, d.header) // there is room
	binary.LittleEndian.PutUint32(out, crc32.ChecksumIEEE(out[4:tableEnd]))
	return out
}
