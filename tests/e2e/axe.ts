import { expect } from "@playwright/test";
import axe from "axe-core";
import { shot } from "./workbench";

/** A page loads axe once, and keeps it for later checks. */
async function loadAxe(page) {
  if (await page.evaluate(() => "axe" in window)) return;
  await page.evaluate(axe.source);
  // A toast may be fading at any moment, which is no fault of its colours.
  await page.addStyleTag({
    content: "[data-sonner-toast], [data-sonner-toast] * { opacity: 1 !important; transition: none !important }",
  });
}

/** Checks the screen with axe, in both themes. */
export async function audit(page, screen) {
  await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
  await loadAxe(page);
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    // The themes differ only in colour.
    const runOnly = colorScheme === "dark" ? ["color-contrast", "link-in-text-block"] : undefined;
    const violations = await page.evaluate(
      async (runOnly) => (await window.axe.run({ runOnly, resultTypes: ["violations"] })).violations,
      runOnly,
    );
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    expect
      .soft(
        serious.flatMap(({ id, nodes }) =>
          nodes.map(
            ({ html, any }) => `${screen}, ${colorScheme}: ${id} ${html.slice(0, 160)} ${any[0]?.message ?? ""}`,
          ),
        ),
      )
      .toEqual([]);
  }
  await shot(page, screen);
}
