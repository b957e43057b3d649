package main

import (
	"strings"
	"testing"
)

func TestReportMarksWhatMisses(t *testing.T) {
	printed := `BenchmarkTargetList/cli/1x-2   	 100	 40.04 ms	 7 B/op
BenchmarkTargetList/cli/10x-2   	 100	 470 ms
BenchmarkTargetList/http/1x-2   	 100	 20 ms
BenchmarkTargetList/http/10x-2   	 100	 250 ms
BenchmarkTargetAppend/nats/1x 1 29449 events/s
BenchmarkTargetAppend/nats/10x 1 31000 events/s`
	list := target{name: "List", benchmark: "List", unit: "ms", must: 50, kind: total}
	appends := target{name: "Append", benchmark: "Append", unit: "events/s", must: 30000, kind: rate}
	absent := target{name: "Absent", benchmark: "Absent", unit: "ms"}
	for want, one := range map[string]target{
		"| cli | 40 | 470 |": list, "| http | 20 | **250** |": list, "| nats | **29400** | 31000 |": appends, "**not measured**": absent,
	} {
		var table strings.Builder
		if met := report(&table, []target{one}, parseFigures(printed)); met || !strings.Contains(table.String(), want) {
			t.Errorf("met is %v, and %q is wanted in\n%s", met, want, &table)
		}
	}
	list.must = 300
	if !report(&strings.Builder{}, []target{list}, parseFigures(printed)) {
		t.Error("a target that holds was reported as missed")
	}
}
