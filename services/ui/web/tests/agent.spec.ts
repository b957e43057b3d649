import { calls, composer, expect, openSession, say, shell } from "./fixture";
import { test } from "./model";

test("the model's todos are listed, and its questions answered by choice or in words", async ({ page, start }) => {
  const items = [
    { text: "Read the code", status: "done" },
    { text: "Pick a database", status: "doing" },
    { text: "Migrate", status: "pending" },
  ];
  const ask = (question: string) => ({ tool: "ask_user", args: { question, options: ["SQLite", "Postgres"] } });
  const script = [
    { calls: [{ tool: "todo", args: { items } }, ask("Which one?")] },
    { calls: [ask("And for tests?")] },
    { text: "Done." },
  ];
  await openSession(page, await start({ script }));
  await say(page, "go");
  await page.getByText("Todos 1/3").click();
  await expect(page.locator(".todos li")).toContainText(["Read the code", "Pick a database", "Migrate"]);
  await expect(page.locator(".approval")).toContainText("Which one?");
  await page.getByRole("button", { name: "Postgres", exact: true }).click();
  await expect(page.locator(".approval")).toContainText("And for tests?");
  await page.getByLabel("Your answer").fill("in memory");
  await page.keyboard.press("Enter");
  await expect(calls(page).locator(".output")).toHaveText(["Postgres", "in memory"]);
});

test("a plan is carried out, and a budget's pause is explained", async ({ page, start }) => {
  const script = [{ text: "1. Touch a file." }, { calls: [shell("touch a")] }, { text: "Done." }];
  await openSession(page, await start({ script, config: "[budget]\nmax_steps = 1" }), { mode: "plan" });
  await say(page, "plan it");
  await page.getByRole("button", { name: "Carry it out, asking first" }).click();
  await expect(page.getByLabel("Mode")).toHaveValue("ask");
  await page.getByRole("button", { name: "Allow once" }).click();
  await expect(page.locator(".hold")).toContainText("limit of steps");
  await page.getByRole("button", { name: "Continue" }).click();
  await expect(page.locator(".reply").last()).toHaveText("Done.");
});

test("a subagent's approval is answered on its parent's page", async ({ page, start, model }) => {
  await openSession(page, await start({ env: model.env }), { mode: "ask" });
  await say(page, "delegate");
  (await model.next()).call({ tool: "task", args: { prompt: "Make the file" } });
  (await model.next()).call(shell("touch made"));
  await expect(page.locator(".approval")).toContainText(/From a subagent: Make the file.*touch made/);
  await expect(page.getByRole("region", { name: "Needs you" })).toContainText("delegate");
  await page.reload();
  await page.getByRole("button", { name: "Allow once" }).click();
  (await model.next()).finish("It is **made**.");
  (await model.next()).finish("All done.");
  await expect(page.locator(".ending")).toBeVisible();

  await calls(page).getByRole("button").click();
  await expect(calls(page)).toContainText("It is made.");
  await page.getByRole("link", { name: "Open the subagent" }).click();
  await expect(calls(page)).toContainText("touch made");
  await expect(composer(page)).toHaveCount(0);
  await page.getByRole("link", { name: "Go to the parent" }).click();
  await expect(page.locator(".reply")).toHaveText("All done.");
});

test("a turn's cost has its subagents' in it", async ({ page, start, model }) => {
  const config = "providers.env.prices = { input = 0, output = 10000 }"; // $1 for each answer
  await openSession(page, await start({ env: model.env, config }));
  await say(page, "delegate");
  for (const prompt of ["One", "Two"]) {
    (await model.next()).call({ tool: "task", args: { prompt } });
    (await model.next()).finish("Made.");
  }
  (await model.next()).finish("All done.");
  await expect(page.locator(".ending")).toContainText("$3.00");
  await expect(page.locator(".dock")).toContainText("$3.00");
});

test("a summary is folded away, and inherited history leaves nothing waiting", async ({ page, start, model }) => {
  await openSession(page, await start({ env: model.env }), { mode: "ask" });
  await say(page, "hello");
  (await model.next()).finish("Hello.");
  await expect(page.locator(".ending")).toBeVisible();
  await say(page, "/comp");
  await expect(page.getByText("Summarising the history")).toBeVisible();
  (await model.next()).finish("We said hello.");
  await expect(page.getByRole("button", { name: "History summarised" })).toBeVisible();
  await say(page, "now act");
  (await model.next()).call(shell("touch a"));
  await expect(page.locator(".approval")).toBeVisible();

  await say(page, "/fork");
  await expect(page.getByText("came from another session")).toBeVisible();
  await expect(page.locator(".message, .reply")).toHaveText(["hello", "Hello.", "now act"]);
  await expect(page.locator(".approval, .rows .spinner")).toHaveCount(0);
});
