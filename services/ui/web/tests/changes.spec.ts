import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { calls, expect, openSession, say, shell, test } from "./fixture";

const calc = "package calc\n\nfunc Add(a, b int) int {\n\treturn a - b\n}\n";
const hostile = "<img src=x onerror=alert(1)>.md";

test("changes are shown by session, turn and step, and undone after a preview", async ({ page, start }) => {
  const stack = await start({
    files: { "calc.go": calc, "notes.txt": "one\ntwo\n", ".gitignore": "build/\n" },
    script: [
      {
        calls: [
          { tool: "grep", args: { pattern: "a - b|two" } },
          { tool: "read", args: { path: "calc.go" } },
          { tool: "edit", args: { path: "calc.go", old: "a - b", new: "a + b" } },
          { tool: "write", args: { path: hostile, content: "<script>alert(1)</script>\n加法\n" } },
          { tool: "edit", args: { path: "calc.go", old: "    return a + b", new: "    return b + a" } },
        ],
      },
      { text: "Fixed." },
      { calls: [shell("echo '// end' >> calc.go; printf 'one\\n2\\n' > notes.txt; mkdir build")] },
      { text: "Tidied." },
    ],
  });
  const file = (name: string) => join(stack.folder, name);
  await openSession(page, stack, { mode: "full", pane: "changes" });
  const pane = page.getByRole("complementary", { name: "Changes" });
  await expect(pane).toContainText("No file has been changed");
  await say(page, "fix the sum");
  await expect(page.getByText("Fixed.")).toBeVisible();
  await say(page, "tidy up");

  const added = pane.locator('[data-kind="added"] code');
  await expect(added).toHaveText(["<script>alert(1)</script>", "加法", "return a + b", "// end", "2"]);
  await expect(pane).toContainText(hostile);
  await expect(pane).toContainText("Not captured build (ignored)");
  await expect(calls(page).locator(".line")).toContainText([/2 matches/, /5 lines/, /\+1 −1/, /\+2/]);
  for (const i of [0, 1]) await calls(page).nth(i).getByRole("button").click();
  await expect(calls(page).locator(".files-found strong")).toHaveText(["calc.go", "notes.txt"]);
  await expect(calls(page).locator(".files-read")).toContainText("func Add");
  await expect(calls(page).nth(4)).toContainText("indented with tabs");

  await added.getByText("return a + b").click();
  await expect(calls(page).nth(2)).toHaveAttribute("data-linked", "true");
  await expect(calls(page).nth(2).locator('[data-kind="removed"]')).toContainText("return a - b");
  await pane.getByLabel("Changes to show").selectOption("Turn 2: tidy up");
  await expect(added).toHaveText(["// end", "2"]);
  await calls(page).nth(2).getByRole("link", { name: "Review or undo" }).click();
  await expect(added).toHaveText(["return a + b"]);

  const dialog = page.getByRole("dialog");
  await pane.getByRole("button", { name: "Undo step 3" }).click();
  await expect(dialog.locator('[data-kind="added"]')).toContainText("return a - b");
  expect(readFileSync(file("calc.go"), "utf8")).toContain("a + b");
  await dialog.getByRole("button", { name: "Undo" }).click();
  await expect(page.getByRole("region", { name: "Conversation" })).toContainText("The user undid your edit call");
  expect(readFileSync(file("calc.go"), "utf8")).toBe(`${calc}// end\n`);
  await pane.getByRole("button", { name: "Redo step 3" }).click();
  await dialog.getByRole("button", { name: "Redo" }).click();
  await expect(pane.getByRole("button", { name: "Undo step 3" })).toBeVisible();
  expect(readFileSync(file("calc.go"), "utf8")).toContain("a + b");

  writeFileSync(file("notes.txt"), "one\nmine\n");
  await pane.getByLabel("Changes to show").selectOption("Whole session");
  await pane.getByRole("button", { name: "Undo step 6" }).click();
  await expect(dialog).toContainText("notes.txt: the same lines have been changed since, at line 2");
  await expect(dialog.getByRole("button", { name: "Undo" })).toBeDisabled();
  await dialog.getByRole("button", { name: "Cancel" }).click();

  await stack.cli("undo", "--step", "4");
  await expect(added).toHaveText(["return a + b", "// end", "2"]);
  expect(existsSync(file(hostile))).toBe(false);
});

test("a large diff is folded, and many files come a page at a time", async ({ page, start }) => {
  const stack = await start();
  await openSession(page, stack, { pane: "changes" });
  await say(page, "!seq 10000 > big; for i in $(seq 520); do echo $i > f$i; done");
  const pane = page.getByRole("complementary", { name: "Changes" });
  const big = pane.locator(".changes-file").first();
  await expect(big).toContainText("+10000");
  await expect(big.locator(".changes-line")).toHaveCount(0);
  await big.getByRole("button").click();
  await big.getByRole("button", { name: "Show more lines (9600)" }).click();
  await expect(big.locator(".changes-line")).toHaveCount(800);
  await pane.getByRole("button", { name: "Show more files" }).click();
  await expect(pane.locator(".changes-file")).toHaveCount(521);
});

test("a turn's count of files leaves out their new folders", async ({ page, start }) => {
  const script = [{ calls: [shell("mkdir -p 目录/sub; echo hi > 目录/sub/a; echo hi > b")] }, { text: "Made." }];
  await openSession(page, await start({ script }), { mode: "full" });
  await say(page, "go");
  await expect(page.locator(".ending")).toContainText("2 files changed");
});
