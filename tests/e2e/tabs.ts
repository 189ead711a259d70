// Loading the editor into a tab costs more than most tests do. So they share a tab, and move between servers as a person would.

import { expect } from "@playwright/test";

/** Runs a test in `page`, and fails it if the page throws, logs an error, or asks anyone but the studio for anything. */
export async function watching(page, use) {
  const faults = [];
  const listeners = Object.entries({
    pageerror: (error) => faults.push(error.message),
    console(message) {
      // The browser itself logs each refusal and each dropped connection, which tests bring about on purpose.
      if (message.type() === "error" && !message.text().startsWith("Failed to load resource"))
        faults.push(message.text());
    },
    request(request) {
      if (!/^(http:\/\/127\.0\.0\.1:|blob:|data:)/.test(request.url())) faults.push(request.url());
    },
  });
  for (const [event, listener] of listeners) page.on(event, listener);
  await use(page);
  for (const [event, listener] of listeners) page.off(event, listener);
  expect(faults).toEqual([]);
}

async function navigate(page, path) {
  const from = page.url();
  await page.evaluate((to) => window.next.router.push(to), path);
  await page.waitForURL((url) => url.href !== from);
}

/** Lends a tab that an earlier test may have used. The test's first `goto` of a server goes through the app's own router. */
export async function lending(page, use) {
  const [goto, viewport] = [page.goto, page.viewportSize()];
  page.goto = (path) => {
    page.goto = goto;
    return page.url() !== "about:blank" && /^\/servers\//.test(path) ? navigate(page, path) : page.goto(path);
  };
  await watching(page, use);
  page.goto = goto;
  await page.unrouteAll({ behavior: "ignoreErrors" });
  await page.emulateMedia({ colorScheme: "light" });
  await page.setViewportSize(viewport);
  await navigate(page, "/system");
  await page.evaluate(() => {
    localStorage.clear();
    sessionStorage.clear();
    for (const toast of document.querySelectorAll("[data-sonner-toast]")) {
      toast.replaceChildren();
      toast.hidden = true;
    }
  });
}
