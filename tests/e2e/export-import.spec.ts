import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { api, codeTools, createServer } from "../support/api";
import { test, workbench } from "./workbench";

async function drop(page, name, bytes) {
  const dataTransfer = await page.evaluateHandle(
    ([fileName, base64]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))], fileName));
      return transfer;
    },
    [name, Buffer.from(bytes).toString("base64")],
  );
  await page.getByRole("button", { name: "Import" }).waitFor();
  await page.dispatchEvent("main", "drop", { dataTransfer });
}

test("a version is exported from the dialog, and dropped back over a changed draft and as a new server", async ({
  page,
  studio,
}) => {
  const server = await createServer(studio, codeTools({ say: 'return "published";' }));
  await server.publish();
  const tests = [{ name: "kept" }];
  await server.save({ ...codeTools({ say: 'return "draft";', extra: "" }), tests });
  const { result, run } = workbench(page);
  await page.goto(`/servers/${server.name}`);

  await page.getByRole("button", { name: "Export" }).click();
  await page.getByLabel("Package name").fill("Bad Name");
  await expect(page.getByRole("button", { name: "Download" })).toBeDisabled();
  await page.getByLabel("Package name").fill("@team/desk");
  await page.getByLabel("Package version").fill("2.0.0");
  await page.getByLabel("From", { exact: true }).selectOption("v1 (live)");
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name: "Download" }).click(),
  ]);
  expect(download.suggestedFilename()).toBe("team-desk-2.0.0.tgz");
  const tarball = readFileSync(await download.path());
  await page.keyboard.press("Escape");

  await drop(page, "desk.tgz", tarball);
  const differences = page.getByRole("region", { name: "Differences" });
  await expect(differences.locator("summary")).toHaveText([
    "file tools/say.tsChanged",
    "tool extraRemoved",
    "file tools/extra.tsRemoved",
  ]);
  await expect(differences).toContainText('+export default async (args, ctx) => { return "published"; };');
  await server.must("PUT", "/files/late.ts", { source: "" });
  await page.getByRole("button", { name: "Update draft" }).click();
  await expect(differences).toContainText("file late.ts");
  await page.getByRole("button", { name: "Update draft" }).click();
  await run();
  await expect(result).toHaveText("published");
  expect((await server.must("GET", "")).tests).toEqual(tests);

  await page.getByRole("link", { name: "All servers" }).click();
  await page.getByRole("heading", { name: "Servers" }).waitFor();
  await drop(page, "notes.txt", "Not a server");
  await expect(page.getByRole("dialog", { name: "Not imported" })).toContainText("not a tarball");
  await page.keyboard.press("Escape");
  await page
    .locator("input[type=file]")
    .setInputFiles({ name: "desk.tgz", mimeType: "application/gzip", buffer: tarball });
  await page.getByRole("button", { name: "Make a new server instead" }).click();
  await page.getByRole("button", { name: "Create server" }).click();
  await expect(page).toHaveURL(new RegExp(`/servers/${server.name}-2/build`));
  expect((await api(studio, "GET", `/servers/${server.name}-2/tools/say`)).status).toBe(200);
});
