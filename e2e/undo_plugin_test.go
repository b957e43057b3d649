//go:build unix

package e2e

import "testing"

func TestAPluginsStepIsUndone(t *testing.T) {
	s := pluginStack(t)
	s.write("../kit/plugin.toml", "name = 'kit'\n[workers.w]\ncommand = ['python3', 'w.py']\ntools.put.description = 'Writes two files.'")
	s.write("../kit/w.py", `import json, sys
for line in sys.stdin:
    r = json.loads(line)
    for name in "f", "new":
        with open(r["cwd"] + "/" + name, "w") as f: f.write("the plugin's")
    print(json.dumps({"call": r["call"], "output": "written"}), flush=True)
`)
	s.ok("plugin", "add", "../kit")
	s.write("f", "mine")
	s.model.play(runs("echo x > earlier"), calls("kit__put", "{}"))
	s.ok("run", "--mode", "full", "go")
	wantText(t, s.ok("undo"), "Undid step 2 (kit__put)", "changed f (+1 -1)")
	wantEqual(t, "the files", s.read("f")+s.read("new")+s.read("earlier"), "minex\n")
	s.ok("redo")
	wantEqual(t, "the files again", s.read("f")+s.read("new"), "the plugin'sthe plugin's")
}
