package pdftext

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"strings"
	"testing"
)

// file numbers objects from 2, after the catalogue. Object 2 is the root of the pages.
func file(objects ...string) []byte {
	body, xref := "%PDF-1.4\n", ""
	for i, object := range append([]string{"<</Type/Catalog/Pages 2 0 R>>"}, objects...) {
		xref += fmt.Sprintf("%010d 00000 n \n", len(body))
		body += fmt.Sprintf("%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Appendf(nil, "%sxref\n0 %d\n0000000000 65535 f \n%strailer\n<</Size %[2]d/Root 1 0 R/Info<</Title(Notes)>>>>\nstartxref\n%[4]d\n%%%%EOF\n",
		body, len(objects)+2, xref, len(body))
}

func stream(keys, content string) string {
	return fmt.Sprintf("<<%s/Length %d>>\nstream\n%s\nendstream", keys, len(content), content)
}

func onePage(content string) []byte {
	return file(
		"<</Type/Pages/Count 1/Kids[3 0 R]>>",
		`<</Type/Page/Contents 4 0 R/Resources<</XObject<</Form 6 0 R>>/Font<<
			/Latin<</Subtype/Type1/Encoding<</BaseEncoding/WinAnsiEncoding/Differences[1/fi]>>>>
			/Mapped<</Subtype/Type0/Encoding/Identity-H/ToUnicode 5 0 R/DescendantFonts[<</DW 100/W[1[1000] 2 3 1000]>>]>>
			/GBK<</Subtype/Type0/Encoding/GBK-EUC-H>> >> >> >>`,
		stream("", content),
		stream("", `/CIDInit /ProcSet findresource begin 12 dict begin begincmap 1 begincodespacerange <0000> <ffff> endcodespacerange
			1 beginbfchar <0001> <6728> endbfchar 2 beginbfrange <0002> <0003> <9c7b> <0004> <0004> [<0041>] endbfrange
			endcmap CMapName currentdict /CMap defineresource pop end end`),
		stream("/Subtype/Form", "BT /Latin 10 Tf (inside) Tj ET"),
	)
}

func TestText(t *testing.T) {
	for content, want := range map[string]string{
		`BT /Latin 10 Tf [(W) 80 (ord) -300 (\001sh)] TJ 0 -12 Td (next) Tj 0 -30 Td (far) Tj ET`:       "Word fish\nnext\n\nfar",
		`BT /Latin 10 Tf 12 TL (a) Tj (b) ' ET BT 1 0 0 1 5 -12 Tm (c) Tj ET`:                           "a\nbc",
		`BT /Mapped 10 Tf <0001> Tj 10 0 Td <0003> Tj 10 0 Td <0004> Tj 6 0 Td <0004> Tj ET`:            "木鱼A A",
		`BT /Latin 10 Tf (it\222s \2005) Tj ET`:                                                         "it’s €5",
		"BT /Latin 10 Tf (BI/ETL) Tj BI /W 2/H 2/BPC 8/CS/G ID \x80)(\xff EI 0 -12 Td (after) Tj":       "BI/ETL\nafter",
		`BT /GBK 10 Tf <c4bed3e3> Tj ET`:                                                                "木鱼",
		`BT /Latin 10 Tf /Span<</ActualText(real)>> BDC (x) Tj (y) Tj EMC (!) Tj ET`:                    "real!",
		`q 0 1 -1 0 0 0 cm BT /Latin 10 Tf (up) Tj 10 0 Td (ward) Tj ET Q q 1 0 0 1 0 99 cm /Form Do Q`: "upward\n\ninside",
		`BT /Latin 10 Tf (kept) Tj end (lost) Tj ET`:                                                    "kept\n[The rest of this page could not be read.]",
	} {
		if title, got, err := Extract(onePage(content)); err != nil || title != "Notes" || got != "[Page 1]\n"+want {
			t.Errorf("%s: got %q, %q, %v", content, title, got, err)
		}
	}
}

func TestAScanHasNoText(t *testing.T) {
	if _, got, err := Extract(onePage("0 0 9 9 re f")); got != "" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestDamageIsAnError(t *testing.T) {
	good := onePage("BT /Latin 10 Tf (a) Tj ET")
	for name, data := range map[string][]byte{
		"cut":  good[:len(good)/2],
		"loop": file("<</Type/Pages/Count 1/Kids[2 0 R]>>"),
		"junk": []byte(strings.Replace(string(good), "2 0 obj", "? ? ???", 1)),
	} {
		if _, got, err := Extract(data); err == nil {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestBombsAreRefusedByName(t *testing.T) {
	var packed bytes.Buffer
	packer := zlib.NewWriter(&packed)
	_, _ = packer.Write(make([]byte, maxStream+1))
	_ = packer.Close()
	const pages, page = "<</Kids[3 0 R]>>", "<</Type/Page/Parent 3 0 R/Contents 4 0 R>>"
	for want, data := range map[string][]byte{
		"compression bomb": file(pages, page, stream("/Filter/FlateDecode", packed.String())),
		"draws itself":     file(pages, "<</Type/Page/Contents 4 0 R/Resources<</XObject<</F 4 0 R>>>>>>", stream("/Subtype/Form", strings.Repeat("/F Do ", 1000))),
		"entries":          file("<</Kids["+strings.Repeat("3 0 R ", 300)+"]>>", "<</Kids["+strings.Repeat("<<>>", 300)+"]>>"),
	} {
		if _, _, err := Extract(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, got, _ := Extract(file(pages, page, stream("", "/F 9 Tf (own parent) Tj"))); got != "[Page 1]\nown parent" {
		t.Errorf("got %q", got)
	}
}

func TestTextInDeepFormsIsKept(t *testing.T) {
	extract := func(before string, depth int) string {
		objects := []string{"<</Kids[3 0 R]>>", "<</Type/Page/Contents 4 0 R/Resources<</XObject<</F 5 0 R>>>>>>", stream("", before+" /F Do")}
		for next := 6; next < 5+depth; next++ {
			objects = append(objects, stream(fmt.Sprintf("/Subtype/Form/Resources<</XObject<</F %d 0 R>>>>", next), "/F Do"))
		}
		_, text, err := Extract(file(append(objects, stream("/Subtype/Form", "/F 9 Tf (deep) Tj"))...))
		return fmt.Sprint(text, err)
	}
	for want, got := range map[string]string{
		"[Page 1]\ndeep": extract("", 32), "nested over 32 deep": extract("", 33),
		"kept\n[The rest of this page could not be read.]": extract("/F 9 Tf (kept) Tj", 33),
	} {
		if !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestPagesAreListedThirtyTwoDeep(t *testing.T) {
	for depth, fits := range map[int]bool{32: true, 33: false} {
		list := strings.Repeat("<</Kids[", depth) + "<</Type/Page/Contents 3 0 R>>" + strings.Repeat("]>>", depth)
		if _, _, err := Extract(file(list, stream("", "/F 9 Tf (a) Tj"))); (err == nil) != fits {
			t.Errorf("%d deep: %v", depth, err)
		}
	}
}

func TestFilesAsOtherWritersMakeThem(t *testing.T) {
	parts := string(file("<</Kids[3 0 R]>>", "<</Type/Page/Contents[4 0 R 5 0 R 6 0 R]>>", stream("", "/F 9 Tf (a) Tj"), stream("", "ET [(b)"), stream("", "(c)] TJ")))
	for _, data := range []string{parts, strings.Replace(parts, "1.4", "2.0", 1), parts + strings.Repeat("\x00", 500)} {
		if _, got, err := Extract([]byte(data)); got != "[Page 1]\nabc" {
			t.Errorf("got %q, %v", got, err)
		}
	}
}
