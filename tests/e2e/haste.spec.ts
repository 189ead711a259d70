import { expect } from "@playwright/test";
import { codeTools, createServer } from "../support/api";
import { addPerson } from "../support/people";
import { shot, test, workbench } from "./workbench";

// Someone who does not wait for the page or the studio to catch up loses nothing.

async function open(page, studio, path, definition = codeTools({ one: "return 1;", two: "return 2;" })) {
  const server = await createServer(studio, definition);
  await page.goto(`/servers/${server.name}/${path}`);
  return { ...workbench(page), server, stored: () => server.must("GET", "") };
}

/** Keeps the page busy at each such event, so that the keys after it queue up ahead of any work that was put off. */
const stallAt = (page, type, key) =>
  page.evaluate(
    ([type, key]) => {
      const stall = (event) => {
        for (const until = performance.now() + 300; event.key === key && performance.now() < until; );
      };
      addEventListener(type, stall, { capture: true });
    },
    [type, key],
  );

/** Presses keys without waiting for the page to take any of them. */
const burst = ({ keyboard }, ...chords) =>
  Promise.all(
    chords.flatMap((chord) => {
      const keys = chord.split("+");
      return [...keys.map((key) => keyboard.down(key)), ...keys.toReversed().map((key) => keyboard.up(key))];
    }),
  );

/** Holds back the next such request, and gives a function that lets it go. */
async function holdNext(page, url) {
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  await page.route(url, (route) => released.then(() => route.continue()), { times: 1 });
  return release;
}

test("a paste, a palette's command and a menu's choice each land before the next key", async ({ page, studio }) => {
  const { code, editor, result, stored } = await open(page, studio, "build/tools/one");
  await code.locator(".view-lines").click();
  await stallAt(page, "paste");
  await stallAt(page, "keydown", "Enter");
  const pasteThen = async (text, key) => {
    await page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
    await burst(page, "ControlOrMeta+a", "ControlOrMeta+v", key);
  };
  await pasteThen('export default () => "typed"', ";");
  await expect.poll(async () => (await stored()).files["tools/one.ts"]).toBe('export default () => "typed";');
  await pasteThen('export default () => "run";', "ControlOrMeta+Enter");
  await expect(result).toHaveText("run");

  await page.keyboard.press("ControlOrMeta+k");
  await page.keyboard.type("two");
  await burst(page, "Enter", "ControlOrMeta+Enter");
  await expect(result).toHaveText("2");

  await editor.getByRole("button", { name: "Actions for this tool" }).click();
  await page.getByRole("menuitem", { name: "Rename" }).focus();
  await burst(page, "Enter", ..."six");
  await expect(editor.getByLabel("Name", { exact: true })).toHaveValue("six");
});

test("a second Run says that the first has not ended", async ({ page, studio }) => {
  const { playground } = await open(page, studio, "build", codeTools({ slow: "await new Promise(() => {});" }));
  await playground.getByRole("button", { name: "Run", exact: true }).click();
  await page.keyboard.press("ControlOrMeta+Enter");
  await expect(page.getByText("The last run has not ended.")).toBeVisible();
  await playground.getByRole("button", { name: "Cancel" }).click();
});

test("an upload and a conversion to code keep the edits made meanwhile", async ({ page, studio }) => {
  const { editor, items, code, stored } = await open(page, studio, "build/tools/fetched", {
    tools: [{ name: "fetched", handler: { type: "http", method: "GET", url: "https://example.invalid/old" } }],
    resources: [{ name: "bytes", uri: "x://bytes", handler: { type: "blob", base64: "" } }],
  });
  await page.route(
    "**/code",
    async (route) => {
      const response = await route.fetch();
      await editor.getByLabel("URL").first().fill("https://example.invalid/new");
      await route.fulfill({ response });
    },
    { times: 1 },
  );
  await editor.getByRole("button", { name: "Convert to code" }).click();
  await code.waitFor();
  await expect.poll(async () => (await stored()).files?.["tools/fetched.ts"]).toContain("/new");

  await items.getByRole("link", { name: "bytes" }).click();
  await page.evaluate(() => {
    const { readAsDataURL } = FileReader.prototype;
    FileReader.prototype.readAsDataURL = function (file) {
      self.finishReading = () => readAsDataURL.call(this, file);
    };
  });
  const file = { name: "a.txt", mimeType: "text/plain", buffer: Buffer.from("new") };
  await editor.locator("input[type=file]").last().setInputFiles(file);
  await editor.getByLabel("Description", { exact: true }).fill("Typed meanwhile");
  await page.evaluate(() => self.finishReading());
  await expect
    .poll(async () => (await stored()).resources)
    .toMatchObject([{ description: "Typed meanwhile", handler: { base64: btoa("new") } }]);
});

test("settings keep what is typed or ticked while an earlier change is on its way", async ({ page, studio }) => {
  const people = [await addPerson(studio, "member"), await addPerson(studio, "member")];
  const server = await createServer(studio, { env: [{ name: "REGION" }] });
  await server.must("PATCH", "/settings", { access: "oauth", members: people.map(({ id }) => id) });
  await page.goto(`/servers/${server.name}/settings`);
  await page.getByLabel(people[0].email).waitFor();
  const settings = () => server.must("GET", "/settings");

  const letGo = await holdNext(page, "**/api/**/settings");
  for (const { email } of people) await page.getByLabel(email).click();
  letGo();
  await expect.poll(settings).toMatchObject({ members: [] });

  for (const [label, url, first, second] of [
    ["Value of REGION", "**/env/REGION", "eu", "eu-west"],
    ["Calls a minute", "**/api/**/settings", "5", "50"],
    ["Web pages that may call it", "**/api/**/settings", "https://a.example", "https://a.example, https://b"],
  ]) {
    await page.reload();
    const field = page.getByLabel(label);
    await field.fill(first);
    const release = await holdNext(page, url);
    await field.press("Enter");
    await field.fill(second);
    release();
    await expect(page.getByText("It applies to the next call.")).toBeVisible();
    await expect(field).toHaveValue(second);
    await expect(field).toBeFocused();
    await field.fill(first);
  }
  expect(await settings()).toMatchObject({ members: [], callsPerMinute: 5, allowedOrigins: ["https://a.example"] });
});

test("of two hosts added at once, only the refused one is taken back", async ({ page, studio }) => {
  const { stored } = await open(page, studio, "settings");
  const field = page.getByLabel("Host", { exact: true });
  await field.waitFor();
  const release = await holdNext(page, "**/rows");
  for (const host of ["api.example.com", "*.github.io"]) {
    await field.fill(host);
    await field.press("Enter");
  }
  release();
  await expect(page.locator("form", { has: field })).toContainText("Anyone can get a name under *.github.io");
  await expect(field).toHaveValue("*.github.io");
  await expect(page.getByRole("button", { name: /^Remove .*\./ })).toHaveCount(1);
  expect((await stored()).allowedHosts).toEqual(["api.example.com"]);
  await shot(page, "settings-hosts");
});
