import type { BrowserContext, Page } from "@playwright/test";
import { composer, expect, openSession, say, shell, test } from "./fixture";

interface Knock {
  volume: number;
  peak: number;
  hertz: number;
}

/** Measures each knock that any tab starts: the one thing about sound that a test can see. */
async function listen(context: BrowserContext): Promise<Knock[]> {
  const knocks: Knock[] = [];
  await context.exposeFunction("heard", (knock: Knock) => knocks.push(knock));
  await context.addInitScript(() => {
    const { heard } = window as unknown as { heard: (knock: Knock) => void };
    window.AudioBufferSourceNode = class extends AudioBufferSourceNode {
      private volume = 0;
      override connect(gain: AudioNode | AudioParam): AudioNode {
        this.volume = Number((gain as GainNode).gain.value.toFixed(2));
        return super.connect(gain as AudioNode);
      }
      override start(when?: number) {
        const samples = this.buffer?.getChannelData(0) ?? new Float32Array();
        const tail = samples.subarray(samples.length / 2);
        const rises = tail.filter((sample, i) => sample >= 0 && (tail[i - 1] ?? 0) < 0).length;
        const hertz = (rises * this.context.sampleRate) / tail.length;
        heard({ volume: this.volume, peak: Math.max(...samples.map(Math.abs)), hertz });
        super.start(when);
      }
    };
  });
  return knocks;
}

const fish = (page: Page) => page.getByRole("button", { name: "Strike the wooden fish" });
const pill = (page: Page) => page.locator(".fish-pill b");
const scroll = (page: Page) => page.getByRole("dialog", { name: "Coin oracle" });

test("a click earns merit and sounds once, and a drag does neither", async ({ page, context, start }) => {
  const knocks = await listen(context);
  const stack = await start();
  await fish(page).click();
  await expect(page.getByText("Achievement: First Knock")).toBeVisible();
  await fish(page).press("Enter");
  await expect(pill(page)).toHaveText("2");

  await fish(page).hover();
  await page.mouse.down();
  await page.mouse.move(500, 300, { steps: 4 });
  await page.mouse.up();
  const dropped = await fish(page).boundingBox();
  expect(dropped?.x).toBeLessThan(500);
  await page.reload();
  await expect.poll(() => fish(page).boundingBox()).toEqual(dropped);
  await page.setViewportSize({ width: 400, height: 400 });
  await expect(fish(page)).toBeInViewport({ ratio: 1 });

  expect((await stack.call("fish.state", {})).summary.merit).toBe(2);
  expect(knocks.map((knock) => knock.volume)).toEqual([0.6, 0.6]);
  expect(knocks[0]?.peak).toBeGreaterThan(0.3);
  expect(knocks[0]?.peak).toBeLessThan(1);
});

test("with several tabs, a strike shows in all and sounds in one", async ({ page, context, start }) => {
  const knocks = await listen(context);
  const stack = await start();
  const other = await context.newPage();
  await other.goto(stack.url);
  for (const tab of [page, other]) await tab.locator(".bar").click();
  await expect(pill(other)).toHaveText("0");
  const reason = "<img src=x onerror=alert(1)>";
  const floating = [page, other].map((tab) => tab.locator(".fish-float").textContent());
  await stack.cli("strike", "--times", "3", reason);
  expect(await Promise.all(floating)).toEqual([`Merit +3${reason}`, `Merit +3${reason}`]);
  for (const tab of [page, other]) await expect(pill(tab)).toHaveText("3");
  expect(knocks).toHaveLength(3);
});

test("work is heard, a failure in a lower voice", async ({ page, context, start }) => {
  const knocks = await listen(context);
  const stack = await start({ script: [{ calls: [shell("echo hi"), shell("exit 1")] }, { text: "Done." }] });
  await openSession(page, stack);
  await say(page, "work");
  await expect.poll(() => knocks.length).toBe(3);
  const hundreds = knocks.map(({ hertz }) => Math.floor(hertz / 100)).sort();
  expect(hundreds).toEqual([2, 5, 8]);
  await expect(pill(page)).toHaveText("1");
});

test("the browser tosses six times, and the scroll shows what was stored", async ({ page, start }) => {
  const stack = await start();
  await page.getByRole("button", { name: "Coin oracle" }).click();
  const question = page.getByLabel("What would you ask?");
  await question.fill("🐟".repeat(201));
  await expect(page.getByRole("button", { name: "Toss the coins" })).toBeDisabled();
  await question.fill("<b>发版吗</b>");
  const sent = page.waitForRequest("**/oracle");
  await question.press("Enter");
  await expect(scroll(page).locator(".tosses li").first()).toBeAttached();
  await expect(scroll(page).locator(".reading-question")).toHaveText("<b>发版吗</b>");

  const [cast] = (await stack.call("fish.state", {})).casts ?? [];
  expect((await sent).postDataJSON()).toEqual({ question: cast?.question, coins: cast?.coins });
  await expect(scroll(page).locator("[data-primary=true] b")).toHaveText(cast?.primary.full_name ?? "none");
  await expect(scroll(page)).toContainText(`Question length 10 · Tosses ${cast?.tosses?.join(" ") ?? ""}`);
  await page.keyboard.press("Escape");
  await expect(scroll(page)).toBeHidden();
  await expect(pill(page)).toHaveText("1");
});

test("muyu_oracle opens the scroll, unless someone is writing", async ({ page, start }) => {
  const stack = await start();
  await openSession(page, stack);
  await expect(fish(page)).toBeVisible();
  await stack.cli("tool", "muyu_oracle", '{"question":"first"}');
  await expect(scroll(page).locator(".reading-question")).toHaveText("first");
  await page.keyboard.press("Escape");

  await composer(page).fill("a draft");
  await stack.cli("tool", "muyu_oracle", '{"question":"second"}');
  const offer = page.getByRole("button", { name: "The agent has cast a hexagram" });
  await expect(offer).toBeVisible();
  await expect(composer(page)).toBeFocused();
  await offer.click();
  await expect(scroll(page).locator(".reading-question")).toHaveText("second");
});

test("late work brings one reminder, which covers nothing", async ({ page, start }) => {
  // A zone where it is about 01:30 now. Its name has the offset's sign reversed.
  const west = ((new Date().getUTCHours() + 11) % 24) - 12;
  const stack = await start({ env: { TZ: `Etc/GMT${west < 0 ? "" : "+"}${west}` } });
  await stack.call("fish.configure", { nightGuard: true });
  await openSession(page, stack, { pane: "events" });
  await stack.cli("tool", "muyu_strike");
  const reminder = page.getByRole("button", { name: "Time to rest" });
  const covered = () =>
    reminder.evaluate((notice) => {
      const { left, top, width, height } = notice.getBoundingClientRect();
      const under = document.elementsFromPoint(left + width / 2, top + height / 2);
      return under.filter((e) => e.matches(".main, .pane, .sidebar")).map((e) => e.className);
    });
  for (const width of [360, 800, 1360]) {
    await page.setViewportSize({ width, height: 700 });
    await expect(reminder).toBeInViewport({ ratio: 1 });
    expect(await covered(), `${width}`).toEqual([]);
  }
  await reminder.click();
  await stack.cli("tool", "muyu_strike");
  await page.reload();
  await expect(pill(page)).toHaveText("4");
  await expect(page.getByText("Time to rest")).toBeHidden();
});

test("settings apply at once", async ({ page, context, start }) => {
  const knocks = await listen(context);
  const stack = await start();
  await page.getByRole("link", { name: "Ledger" }).click();
  await page.getByLabel("Corner").selectOption("top-left");
  await expect(page.locator(".fish")).toHaveAttribute("data-corner", "top-left");
  await page.getByLabel("A turn ends").click();
  await expect.poll(async () => (await stack.call("fish.settings", {})).categories.turn).toBe(false);

  await stack.call("fish.configure", { volume: 0.25, showMeritPill: false });
  await expect(page.getByLabel("Volume")).toHaveValue("0.25");
  await expect(pill(page)).toBeHidden();
  await fish(page).click();
  await expect.poll(() => knocks.map((knock) => knock.volume)).toEqual([0.25]);

  await page.getByLabel("Show the fish").click();
  await expect(fish(page)).toBeHidden();
  await stack.cli("tool", "shell", '{"command":"echo hi"}');
  await expect(page.locator(".ledger-standing")).toContainText("Merit in all2");
});

test("the Ledger page reports the work, reopens a cast, and resets", async ({ page, start }) => {
  const stack = await start({ script: [{ calls: [shell("echo hi"), shell("exit 7")] }, { text: "Done." }] });
  await openSession(page, stack);
  await say(page, "count the beads");
  await expect(page.getByText("Done.")).toBeVisible();
  await stack.cli("oracle", "--lines", "768898", "--at", "2024-02-04T16:30:00+08:00", "an old question");
  await page.getByRole("link", { name: "Ledger" }).click();
  await expect(page.getByRole("region", { name: "Tools" }).getByRole("row", { name: "shell" })).toContainText("250.0%");
  await expect(page.getByRole("region", { name: "Commonest failures" })).toContainText("exit 7");
  await expect(page.locator("[data-earned=true]", { hasText: "First Knock" })).toBeVisible();
  await page.locator(".heat a").first().click();
  await expect(
    page.getByRole("region", { name: "Breakdown" }).getByRole("link", { name: "count the beads" }),
  ).toBeVisible();

  await page.getByRole("button", { name: "水雷屯 → 地泽临" }).click();
  for (const text of ["Hard Sprouting", "屯其膏", "用生体", "坎宫水", "甲辰年 丙寅月 戊戌日 庚申时"])
    await expect(scroll(page)).toContainText(text);
  await page.keyboard.press("Escape");

  await page.getByRole("button", { name: "Reset the ledger" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Reset the ledger" }).click();
  await expect(page.getByText("No hexagram has been cast yet.")).toBeVisible();
  await expect(pill(page)).toHaveText("0");
  await expect(page.locator(".sidebar")).toContainText("count the beads");
});

test("until it is dragged, the fish covers nothing", async ({ page, start }) => {
  const text = "A line that is long enough to reach the edge of any window. ".repeat(150);
  const stack = await start({ script: [{ text, calls: [shell(`echo '${text}' | fold > a`)] }, { text }] });
  const session = await openSession(page, stack);
  await say(page, "go");
  await expect(page.getByText("1 file changed")).toBeVisible();
  const covered = () =>
    page.locator(".fish").evaluate((fish) => {
      const { left, top, width, height } = fish.getBoundingClientRect();
      const across = [0.05, 0.5, 0.95];
      const under = (x: number, y: number) =>
        document.elementsFromPoint(left + x * width, top + y * height).find((e) => !fish.contains(e)) ?? [];
      const tops = across.flatMap((x) => across.flatMap((y) => under(x, y)));
      return tops.filter((e) => !e.matches(".main, .bar")).map((e) => e.className);
    });
  for (const corner of ["bottom-right", "top-left"] as const) {
    await stack.call("fish.configure", { corner });
    await expect(page.locator(".fish")).toHaveAttribute("data-corner", corner);
    for (const address of [`session/${session}`, `session/${session}?pane=changes`, "ledger"]) {
      await page.goto(`${stack.url}/#/${address}`);
      for (const width of [360, 800, 1050, 1360]) {
        await page.setViewportSize({ width, height: 700 });
        await expect.poll(covered, { message: `${corner}, ${address}, ${width}` }).toEqual([]);
        await expect(fish(page)).toBeInViewport({ ratio: 1 });
      }
    }
  }
});
