import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { zipSync } from "fflate";
import { codeTools, createServer } from "../support/api";
import { tempDir } from "../support/studio";
import { audit } from "./axe";
import { press, tab, test, workbench } from "./workbench";

test("a tool is sent to the background, shows progress, asks, is saved as a test, and is stopped under Calls", async ({
  page,
  studio,
}) => {
  const { editor, playground, result, saved } = workbench(page);
  const source = `ctx.progress(1, 3, "Counting");
    console.log("in the task");
    await ctx.once("wait", () => new Promise((done) => setTimeout(done, args.ms ?? 1500)));
    const { action } = await ctx.elicit({ message: "Send it?", schema: {} });
    return "Answered " + action;`;
  const inputSchema = { type: "object", properties: { ms: { type: "integer" } } };
  const server = await createServer(studio, codeTools({ report: { source, inputSchema } }));
  await page.goto(`/servers/${server.name}`);
  await editor.getByLabel("Runs in the background").check();
  await editor.getByLabel("Time limit").fill("25 h");
  await expect(editor.getByRole("alert")).toContainText("up to 24 h");
  await editor.getByLabel("Time limit").fill("90 minutes");
  await editor.getByLabel("Goes on after a crash").check();
  await saved();
  expect(await server.must("GET", "/tools/report")).toMatchObject({
    task: { poll: true, resume: true },
    timeoutMs: 5_400_000,
  });

  for (const revision of ["2025-11-25", "2026-07-28"]) {
    await playground.getByLabel("Protocol revision").selectOption(revision);
    await press(playground, "Run");
    if (revision === "2026-07-28")
      await expect(playground.getByRole("status", { name: "Task" })).toContainText("1 of 3: Counting");
    await press(playground, "Accept");
    await expect(result).toContainText("Answered accept");
  }
  await audit(page, "task-form");
  await playground.getByRole("tab", { name: "Console" }).click();
  await expect(result).toContainText("in the task");
  await press(playground, "Save as test");
  await press(page.getByRole("dialog"), "Save test");
  await expect(page.getByRole("dialog")).toBeHidden();
  await saved();
  expect((await server.must("POST", "/test-runs", {})).results).toMatchObject([{ status: "passed" }]);

  const statuses = async () => (await server.must("GET", "/tasks")).tasks.map(({ status }) => status);
  await playground.getByLabel("ms", { exact: true }).fill("600000");
  await playground.getByRole("tab", { name: "Result" }).click();
  await press(playground, "Run");
  await expect(playground.getByRole("status", { name: "Task" })).toBeVisible();
  await press(playground, "Cancel");
  await expect.poll(statuses).toEqual(["cancelled", "completed", "completed"]);
  await press(playground, "Run");
  await expect(playground.getByRole("status", { name: "Task" })).toBeVisible();
  await tab(page, "Calls");
  const tasks = page.getByRole("region", { name: "Tasks" });
  await expect(tasks).toContainText("Working · 1 of 3");
  await audit(page, "task-list");
  await press(tasks, "Stop report");
  await press(page.getByRole("dialog"), "Stop");
  await expect(tasks).toContainText("An editor of the server cancelled it.");
});

test("a request is told to wait for its job", async ({ page, studio }) => {
  const { editor, saved } = workbench(page);
  const handler = { type: "http", method: "POST", url: "https://api.example.com/exports" };
  const server = await createServer(studio, { tools: [{ name: "start", handler }], allowedHosts: ["api.example.com"] });
  await page.goto(`/servers/${server.name}`);
  await editor.getByRole("tab", { name: "Wait" }).click();
  await editor.getByLabel("The request starts a job").check();
  await editor.getByLabel("Ask at").fill("https://api.example.com/exports/{id}");
  await editor.getByLabel("Ask every").fill("5");
  await saved();
  expect(await server.must("GET", "/tools/start")).toMatchObject({
    task: { poll: true, resume: true },
    handler: {
      waitUntil: { condition: "status == 'done'", url: "https://api.example.com/exports/{id}", everyMs: 5_000 },
    },
  });
  await audit(page, "task-wait");
});

test("skills are written, picked as a folder and dropped as a zip, and the playground reads them", async ({
  page,
  studio,
}) => {
  const { editor, items, playground, saved, writeCode } = workbench(page);
  const server = await createServer(studio, codeTools({ one: { source: "return 1;", description: "Gives a number" } }));
  const top = (name) => `---\nname: ${name}\ndescription: Does ${name}.\n---\n`;
  await page.goto(`/servers/${server.name}`);
  await press(items, "Add resource");
  await page.getByRole("menuitem", { name: "Skill" }).click();
  await audit(page, "skill-dialog");
  await press(page.getByRole("dialog"), "Write one");
  await writeCode(`${top("new-skill")}# Steps\n\nRead [the notes](references/notes.md).`);
  await editor.getByLabel("Name", { exact: true }).fill("triage");
  await expect(editor.getByRole("list", { name: "Problems" })).toContainText("It links to references/notes.md");
  await editor.getByRole("radio", { name: "Preview" }).click();
  await expect(editor.getByRole("region", { name: "Preview" }).getByRole("heading")).toHaveText("Steps");
  await press(editor, "Add a file to this skill");
  await writeCode("Say {{hello}}");
  await expect(editor.getByRole("list", { name: "Problems" })).toBeHidden();
  await playground.getByRole("button", { name: /references\/notes.md 13 bytes/ }).click();
  await expect(playground).toContainText("Say {{hello}}");
  await audit(page, "skill");

  const folder = join(tempDir(), "Picked");
  mkdirSync(join(folder, "assets"), { recursive: true });
  writeFileSync(join(folder, "SKILL.md"), top("picked"));
  writeFileSync(join(folder, "assets/logo.png"), Buffer.from([0, 255]));
  await press(items, "Add skill");
  await page.getByLabel("Folder").setInputFiles(folder);
  await expect(items.getByRole("link", { name: "assets/logo.png" })).toBeVisible();

  const dataTransfer = await page.evaluateHandle(
    (bytes) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([new Uint8Array(bytes)], "triage.zip"));
      return transfer;
    },
    [...zipSync({ "triage/SKILL.md": Buffer.from(top("triage")) })],
  );
  await page.dispatchEvent("body", "drop", { dataTransfer });
  await expect(page.getByText("Replaced the skill triage")).toBeVisible();
  const paths = async () => {
    await saved();
    return Object.keys((await server.must("GET", "")).files).sort();
  };
  expect(await paths()).toEqual([
    "skills/picked/SKILL.md",
    "skills/picked/assets/logo.png.base64",
    "skills/triage/SKILL.md",
    "tools/one.ts",
  ]);
  await items.getByRole("link", { name: "picked" }).click();
  await press(editor, "Delete skill");
  expect(await paths()).toEqual(["skills/triage/SKILL.md", "tools/one.ts"]);
  expect((await server.must("GET", "")).skills).toEqual([{ folder: "skills/triage" }]);
});
