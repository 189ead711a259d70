import { expect } from "@playwright/test";
import { STARTERS } from "../../components/starters/starters";
import { createServer } from "../support/api";
import { callOnce } from "../support/clients";
import { command, freshTest, press, test, workbench } from "./workbench";

const notes = STARTERS.find(({ definition }) => definition.name === "notes").definition;

/** The page, and each pane that scrolls up and down, as far as they are wider than their room. */
const overflowing = (page) =>
  page.evaluate(() =>
    [...document.querySelectorAll("html, body, main, main > *, [role=dialog], .overflow-y-auto")]
      .filter((each) => each.scrollWidth > each.clientWidth + 1)
      .map((each) => `${location.pathname} ${each.tagName} ${each.className}`),
  );

freshTest("every screen but Build fits a phone, and Build fits 1024 px", async ({ page, studio }) => {
  const server = await createServer(studio, { ...notes, env: [{ name: "A_RATHER_LONG_VARIABLE_NAME" }] });
  await server.must("PUT", "/env/A_RATHER_LONG_VARIABLE_NAME", { value: "set" });
  await callOnce(await server.publish(), "find_notes", {});
  await page.setViewportSize({ width: 390, height: 800 });
  const tabs = ["tests", "calls", "versions", "store", "connect", "settings"].map(
    (each) => `/servers/${server.name}/${each}`,
  );
  for (const path of [...tabs, "/", "/audit", "/system", "/account", "/people"]) {
    await page.goto(path);
    await expect(page.getByRole("main")).toBeVisible();
    await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
    expect.soft(await overflowing(page)).toEqual([]);
  }
  await expect(page.getByRole("main").getByText("Admin", { exact: true }).first()).toBeInViewport({ ratio: 1 });
  await press(page.getByRole("banner"), "Admin");
  await expect(page.getByRole("menuitem", { name: "Sign out" })).toBeInViewport({ ratio: 1 });

  await page.setViewportSize({ width: 1024, height: 768 });
  await page.goto(`/servers/${server.name}`);
  await expect(workbench(page).code).toContainText("handler");
  expect(await overflowing(page)).toEqual([]);
  await press(page, "Publish");
  await press(page, "Publish anyway");
  await expect(page.getByRole("dialog")).toContainText("is live");
  const tops = await page
    .getByRole("dialog")
    .getByRole("tab")
    .evaluateAll((all) => all.map((each) => each.offsetTop));
  expect(new Set(tops).size).toBe(1);
});

test("a name keeps its cursor, and the palette runs a tool and opens the server's details", async ({
  page,
  studio,
}) => {
  await page.goto("/");
  await press(page, "New server");
  const name = page.getByLabel("Name", { exact: true });
  await name.fill("mydesk");
  for (const key of ["Home", "ArrowRight", "ArrowRight", "Space", "x"]) await name.press(key);
  await expect(name).toHaveValue("my-xdesk");

  const server = await createServer(studio, notes);
  const { code, result } = workbench(page);
  await page.goto(`/servers/${server.name}/build/tools/find_notes`);
  await expect(code).toBeVisible();
  await command(page, "run");
  await expect(result).toBeVisible();
  await expect.poll(server.lastCall).toMatchObject({ name: "find_notes" });
  await command(page, "about this");
  await expect(page.getByLabel("Instructions")).toBeVisible();
});
