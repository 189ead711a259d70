import AxeBuilder from "@axe-core/playwright";
import { expect } from "@playwright/test";
import { shot } from "./workbench";

/** Checks the screen with axe, in both themes. */
export async function audit(page, screen) {
  await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    // The other mode opens a page for each check, which only a page with frames needs.
    const axe = new AxeBuilder({ page }).setLegacyMode().options({ resultTypes: ["violations"] });
    // A toast may be fading at any moment, which is no fault of its colours.
    await page.addStyleTag({ content: "[data-sonner-toast], [data-sonner-toast] * { opacity: 1 !important }" });
    // The themes differ only in colour.
    const { violations } = await (colorScheme === "dark"
      ? axe.withRules(["color-contrast", "link-in-text-block"])
      : axe
    ).analyze();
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
