package fulltext

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/muyu-harness/muyu/shared/event"
)

// A segment tells where each word of some consecutive events is. Words have places,
// counted from the segment's start. Its bytes are:
//
//	checksum  of the header and the table
//	header
//	table     for each block, where it ends and its checksum
//	buckets   blocks of: a word and the gaps between its places, each after its length
//	passages  a block of: the gap from the previous id, and the number of places
//
// A search reads only its words' buckets, and checks every byte that it reads.
type segment struct {
	header
	table  []byte
	blocks *io.SectionReader
}

type header struct {
	Origin      [16]byte
	After, Last int64 // the events that it covers
	Places      uint32
}

const (
	buckets    = 1024
	tableStart = 4 + 16 + 8 + 8 + 4
	tableEnd   = tableStart + 8*(buckets+1)
)

var errDamaged = errors.New("the search index is damaged")

// originOf stands for a log, and for the version of this format and of what counts as a word.
func originOf(log string) [16]byte { return [16]byte([]byte(event.ProjectID("1 " + log))) }

// bucketOf keeps together all the words that a query's prefix can find.
func bucketOf(word []byte) int {
	end := 0
	for range minPrefix {
		_, size := utf8.DecodeRune(word[end:])
		end += size
	}
	return int(crc32.ChecksumIEEE(word[:end]) % buckets)
}

func encode(h header, blocks [][]byte) []byte {
	start, _ := binary.Append(make([]byte, 4, tableEnd), binary.LittleEndian, h) // a header has a fixed size
	end := 0
	for _, block := range blocks {
		end += len(block)
		start = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(start, uint32(end)), crc32.ChecksumIEEE(block))
	}
	binary.LittleEndian.PutUint32(start, crc32.ChecksumIEEE(start[4:]))
	return bytes.Join(slices.Insert(blocks, 0, start), nil)
}

// readSegment reads the start of the segment that is at an offset.
func readSegment(file io.ReaderAt, at int64) (s segment, err error) {
	start, err := readChecked(file, at, tableEnd, func(b []byte) bool { return binary.LittleEndian.Uint32(b) == crc32.ChecksumIEEE(b[4:]) })
	if err != nil {
		return s, err
	}
	s.table = start[tableStart:]
	end, _ := s.entry(buckets)
	s.blocks = io.NewSectionReader(file, at+tableEnd, end)
	_, err = binary.Decode(start[4:], binary.LittleEndian, &s.header)
	return s, err
}

func (s segment) size() int64 { return tableEnd + s.blocks.Size() }

func (s segment) entry(block int) (end int64, checksum uint32) {
	if block < 0 {
		return 0, 0
	}
	return int64(binary.LittleEndian.Uint32(s.table[8*block:])), binary.LittleEndian.Uint32(s.table[8*block+4:])
}

func (s segment) blockSize(n int) int64 {
	start, _ := s.entry(n - 1)
	end, _ := s.entry(n)
	return end - start
}

func (s segment) block(n int) (numbers, error) {
	end, checksum := s.entry(n)
	return readChecked(s.blocks, end-s.blockSize(n), s.blockSize(n), func(b []byte) bool { return crc32.ChecksumIEEE(b) == checksum })
}

func readChecked(file io.ReaderAt, at, size int64, whole func([]byte) bool) ([]byte, error) {
	b := make([]byte, size)
	if n, _ := file.ReadAt(b, at); n < len(b) || !whole(b) {
		return nil, errDamaged
	}
	return b, nil
}

// numbers is the unread rest of a block, or of a word's gaps.
type numbers []byte

func (b *numbers) next() int {
	n, size := binary.Uvarint(*b)
	*b = (*b)[size:]
	return int(n)
}

// piece reads a length, and that many bytes.
func (b *numbers) piece() (piece numbers) {
	size := b.next()
	piece, *b = (*b)[:size], (*b)[size:]
	return piece
}
