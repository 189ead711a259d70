import { chromium } from "@playwright/test";
import { chromiumOnPath } from "../../scripts/chromium-path";
import { createServer } from "../support/api";
import { signIn } from "../support/sign-in";
import { startStudio } from "../support/studio";
import { manyTools } from "./edits";
import { figure, median, timed } from "./report";

/** From an action to the frame that shows it, the median of 20. */
async function untilPainted(page, act) {
  const times = [];
  for (let turn = 0; turn < 20; turn++) {
    times.push(
      await timed(() =>
        act(turn).then(() => page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")),
      ),
    );
    await page.waitForTimeout(100);
  }
  return median(times);
}

async function feel(studio, context, count) {
  const page = await context.newPage();
  await page.goto(`${studio.url}/servers/${(await createServer(studio, manyTools(count))).name}`);
  const typing = async (target, key = () => "x") => {
    await target.click();
    await page.waitForTimeout(3_000);
    return untilPainted(page, (turn) => page.keyboard.press(key(turn)));
  };
  const filter = page.getByLabel("Filter");
  const times = {
    "Typing code": await typing(page.locator(".view-lines")),
    "Typing in a form": await typing(page.getByLabel("Description", { exact: true })),
    Filtering: await typing(filter, (turn) => (turn % 2 ? "Backspace" : "3")),
    "Switching items": await typing(filter, (turn) => (turn % 8 < 4 ? "ArrowDown" : "ArrowUp")),
  };
  await page.close();
  return times;
}

export async function workbench() {
  const [studio, browser] = await Promise.all([startStudio(), chromium.launch({ executablePath: chromiumOnPath() })]);
  const context = await browser.newContext({ viewport: { width: 1440, height: 900 } });
  await signIn(context, studio);
  const [few, many] = [await feel(studio, context, 5), await feel(studio, context, 1_000)];
  for (const [what, value] of Object.entries(many))
    figure(`${what}, 1,000 tools`, value, "ms", { baseline: { what: "that with 5", value: few[what] } });
  await Promise.all([browser.close(), studio.remove()]);
}
