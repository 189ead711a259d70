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

/** A server's screens are one place, since they share its loaded draft. */
const placeOf = (url) => /^\/servers\/[^/]+|.*/.exec(new URL(url, "http://studio").pathname)[0];

/** Lends a tab that an earlier test may have used. A `goto` of a path in another place goes through the app's own router. */
export async function lending(page, use) {
  const [goto, viewport] = [page.goto, page.viewportSize()];
  page.goto = (path) => {
    const isRouted = page.url() !== "about:blank" && path.startsWith("/") && placeOf(path) !== placeOf(page.url());
    return isRouted ? navigate(page, path) : goto.call(page, path);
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

/** Lends the profile, and afterwards takes away the tabs, routes, cookies and stored text that the test left in it. */
export async function lendingProfile(profile, cookies, use) {
  const [first] = profile.pages();
  await use(profile);
  await profile.unrouteAll({ behavior: "ignoreErrors" });
  const others = profile.pages().filter((page) => page !== first);
  const origins = new Set(others.map((page) => new URL(page.url()).origin));
  await Promise.all(others.map((page) => page.close()));
  const devtools = await profile.newCDPSession(first);
  for (const origin of origins)
    await devtools.send("Storage.clearDataForOrigin", { origin, storageTypes: "local_storage" });
  await devtools.detach();
  await profile.clearCookies();
  await profile.addCookies(cookies);
}
