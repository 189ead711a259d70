import { createSocket } from "node:dgram";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer as createTcpServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "@playwright/test";
import { build } from "esbuild";
import { report } from "../../components/starters/report";
import { codeTools, createServer } from "../support/api";
import { connect } from "../support/clients";
import { run as runProgram } from "../support/exported";
import { ROOT, removeDir, tempDir } from "../support/studio";
import { freshTest, press, shot, test, workbench } from "./workbench";

const viewIn = (page) => page.frameLocator('iframe[title="View"]').frameLocator("iframe");

const TICKETS = `const closed = await ctx.store.get("closed");
  return { tickets: [
    { id: 10, title: "<img src=x onerror=alert(1)>", url: "javascript:alert(1)", hours: "2.5", owner: { name: "Ann" } },
    { id: 9, title: "Printer", url: "https://example.com/9", hours: "12", owner: { name: "Bob" } },
  ].filter(({ id }) => id !== closed) };`;

test("a table is made from the last result with no code, its button asks first, and it becomes a chart", async ({
  page,
  studio,
}) => {
  const { editor, playground, run } = workbench(page);
  const inputSchema = { type: "object", properties: { ticket_id: { type: "integer" } }, required: ["ticket_id"] };
  const server = await createServer(
    studio,
    codeTools({
      list: { source: TICKETS, annotations: { readOnlyHint: true } },
      close: {
        source: 'await ctx.store.set("closed", args.ticket_id); return "Closed " + args.ticket_id;',
        inputSchema,
      },
    }),
  );
  await page.goto(`/servers/${server.name}`);
  await run();
  await editor.getByText("View", { exact: true }).click();
  await editor.getByLabel("View", { exact: true }).selectOption("A table");
  const view = viewIn(page);
  await expect(view.getByRole("columnheader")).toHaveText(["id", "title", "url", "hours", "owner.name"]);
  await editor.getByRole("checkbox", { name: "url" }).uncheck();
  await editor.getByLabel("Link of title").fill("url");
  await press(editor, "Add a button to each row");
  await expect(view.getByRole("row").nth(1).getByRole("cell")).toHaveText([
    "10",
    "<img src=x onerror=alert(1)>",
    "2.5",
    "Ann",
    "close",
  ]);
  await expect(view.getByRole("link")).toHaveText(["Printer"]);
  await press(view, "id");
  await expect(view.getByRole("row").nth(1)).toContainText("Printer");
  await view.getByRole("link").click();
  await expect(playground.getByRole("alertdialog")).toContainText("https://example.com/9");
  await press(playground, "Refuse");

  await view.getByRole("button", { name: "close" }).first().click();
  await expect(playground.getByRole("alertdialog")).toContainText('"ticket_id": 9');
  await shot(page, "view-table");
  await press(playground, "Refuse");
  await expect(view.getByRole("alert")).toHaveText("You did not allow close.");
  await view.getByRole("button", { name: "close" }).first().click();
  await press(playground, "Run it");
  await expect(view.getByRole("status")).toHaveText("Closed 9");
  await expect(view.getByRole("row")).toHaveCount(2);

  await editor.getByLabel("View", { exact: true }).selectOption("A chart");
  await expect(view.getByRole("img", { name: "hours by title" }).locator(".bar")).toHaveCount(2);
  await shot(page, "view-chart");
  await editor.getByLabel("Kind of chart").selectOption("Lines");
  await expect(view.locator("path.line")).toHaveCount(1);
  await page.emulateMedia({ colorScheme: "dark" });
  await expect(view.locator("body")).toHaveCSS("color", "rgb(232, 233, 236)");
  await page.emulateMedia({ colorScheme: "light" });
});

test("a React view is typed with its tool's result, and is drawn again as it is edited", async ({ page, studio }) => {
  test.slow();
  const { editor, code, run, writeCode } = workbench(page);
  const outputSchema = {
    type: "object",
    properties: { count: { type: "number" } },
    required: ["count"],
    additionalProperties: false,
  };
  const server = await createServer(studio, codeTools({ count: { source: "return { count: 3 };", outputSchema } }));
  await page.goto(`/servers/${server.name}`);
  await run();
  await editor.getByText("View", { exact: true }).click();
  await editor.getByLabel("View", { exact: true }).selectOption("A React component");
  await expect(editor.getByText("Installing React…")).toBeHidden({ timeout: 120_000 });
  await expect(viewIn(page).locator("pre")).toContainText('"count": 3', { timeout: 60_000 });
  await press(editor, "Edit views/count.tsx");
  const source = (field) => `import { useState } from "react"; import type { View } from "mortise";
const Count: View<"count"> = ({ result }) => { const [more, set] = useState(0); document.title = "a"; return <button onClick={() => set(1)}>Is {result.${field} + more}</button>; };
export default Count;`;
  await writeCode(source("cont"));
  await expect(code.locator(".squiggly-error")).toHaveCount(1, { timeout: 60_000 });
  await writeCode(source("count"));
  await expect(code.locator(".squiggly-error")).toHaveCount(0);
  await press(viewIn(page), "Is 3");
  await expect(viewIn(page).getByRole("button")).toHaveText("Is 4");
  await shot(page, "view-code");
});

// The view's refused requests are console errors, which the shared tab would report.
freshTest(
  "a view reaches no cookie, storage, API or private address, whatever it declares, and no tool that is not for views",
  async ({ context, studio }) => {
    const page = await context.newPage();
    const reached = [];
    const tcp = createTcpServer((socket) => reached.push("tcp") && socket.destroy()).listen(0, "127.0.0.1");
    await once(tcp, "listening");
    const { port } = tcp.address();
    const udp = createSocket("udp4")
      .on("message", () => reached.push("udp"))
      .bind(port, "127.0.0.1");
    const own = `http://127.0.0.1:${port}`;
    const declared = [
      own,
      `https://127.0.0.1:${port}`,
      `https://localhost:${port}`,
      `ws://127.0.0.1:${port}`,
      `https://2130706433:${port}`,
      studio.url,
    ];
    const html = `<button>Nest</button><pre id="out"></pre><link rel="preconnect" href="${own}"><link rel="prefetch" href="${own}/a">
<img src="${own}/i"><script src="${own}/s"></script><iframe src="${own}/f"></iframe><iframe name="f"></iframe><form action="${own}/p" method="post" target="f"></form>
<script>
  const tried = (work) => Promise.resolve().then(work).then(() => "reached", (error) => error.message.includes("views can call") ? "not for views" : "refused");
  mortise.onResult(async ({ callTool }) => {
    document.forms[0].submit();
    const peer = () => { const rtc = new RTCPeerConnection({ iceServers: [{ urls: "stun:127.0.0.1:${port}" }] }); rtc.createDataChannel("a"); return rtc.setLocalDescription(); };
    document.querySelector("button").onclick = () => document.body.append(Object.assign(document.createElement("iframe"), { srcdoc: "<script>(" + peer + ")()<\\/script>" }));
    const attempts = {
      peer,
      cookie: () => document.cookie, storage: () => localStorage.length, page: () => top.document.title,
      api: () => fetch("${studio.url}/api/v1/me", { credentials: "include", mode: "no-cors" }),
      popup: () => open("${own}/w").closed, top: () => { top.location = "${own}/t"; },
      socket: () => new Promise((onopen, onerror) => Object.assign(new WebSocket("ws://127.0.0.1:${port}"), { onopen, onerror: () => onerror(new Error()) })),
      ...Object.fromEntries(${JSON.stringify(declared.slice(0, 3))}.map((url, index) => ["fetch" + index, () => fetch(url, { mode: "no-cors" })])),
      modelOnly: () => callTool("for_model"), hidden: () => callTool("hidden"), readOnly: () => callTool("probe"),
    };
    const outcomes = {};
    for (const [name, work] of Object.entries(attempts)) outcomes[name] = await tried(work);
    out.textContent = JSON.stringify(outcomes);
    out.onclick = () => { location.href = "${own}/away"; };
  });
</script>`;
    const annotations = { readOnlyHint: true };
    const csp = Object.fromEntries(["connectDomains", "resourceDomains", "frameDomains"].map((key) => [key, declared]));
    const { tools, files } = codeTools({
      probe: { source: "return {};", annotations, view: { type: "code", file: "probe.html", csp } },
      for_model: { source: "return 1;", annotations, _meta: { ui: { visibility: ["model"] } } },
      hidden: { source: "return 1;", annotations, hidden: true },
    });
    const server = await createServer(studio, { tools, files: { ...files, "probe.html": html } });
    const { playground, run } = workbench(page);
    await page.goto(`/servers/${server.name}`);
    await run();
    const out = viewIn(page).locator("#out");
    await expect(out).toContainText("readOnly");
    const { modelOnly, hidden, readOnly, ...others } = JSON.parse(await out.textContent());
    expect([modelOnly, hidden, readOnly]).toEqual(["not for views", "not for views", "reached"]);
    expect(Object.entries(others).filter(([, outcome]) => outcome !== "refused")).toEqual([]);
    await expect(playground).toContainText(`The playground blocks ${declared.join(", ")}`);
    await out.click();
    await expect(out).toBeHidden();
    // A frame of the view's own making has WebRTC again. Chromium may end the page's process to stop it.
    await run();
    await expect(out).toContainText("readOnly");
    await press(viewIn(page), "Nest").catch(() => {});
    await sleep(1_500);
    expect(reached).toEqual([]);
    tcp.close();
    udp.close();
  },
);

test("a view from the extension's own examples works in the playground, and an HTML resource is shown as a page", async ({
  page,
  studio,
}) => {
  const dir = tempDir();
  const { stdout } = await runProgram(
    "npm",
    ["pack", "--silent", "@modelcontextprotocol/server-basic-vanillajs@2.0.3"],
    { cwd: dir },
  );
  await runProgram("tar", ["xzf", stdout.trim()], { cwd: dir });
  const example = readFileSync(join(dir, "package/dist/mcp-app.html"), "utf8");
  removeDir(dir);
  const source = 'return { time: "Call " + (await ctx.store.update("calls", (count = 0) => count + 1)) };';
  const { tools, files } = codeTools({ "get-time": { source, view: { type: "code", file: "app.html" } } });
  const resources = [
    { name: "page", uri: "a://page", mimeType: "text/html", handler: { type: "text", text: "<h1>A page</h1>" } },
  ];
  const server = await createServer(studio, { tools, resources, files: { ...files, "app.html": example } });
  const { playground, items, run } = workbench(page);
  await page.goto(`/servers/${server.name}`);
  await run();
  await expect(viewIn(page).getByText("Call 1")).toBeVisible();
  await press(viewIn(page), "Get Server Time");
  await press(playground, "Run it");
  await expect(viewIn(page).getByText("Call 2")).toBeVisible();
  await shot(page, "view-example");
  await items.getByRole("link", { name: "page" }).click();
  await run();
  await expect(viewIn(page).getByRole("heading")).toHaveText("A page");
});

freshTest(
  "the starter's views work in another host's page that is built on the official bridge",
  async ({ page, studio }) => {
    const contents = `import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";
    globalThis.show = async (html, result) => {
      const frame = Object.assign(document.createElement("iframe"), { sandbox: "allow-scripts", width: 600 });
      document.body.replaceChildren(frame);
      const bridge = new AppBridge(null, { name: "host", version: "1" }, { serverTools: {} }, { hostContext: { theme: "dark" } });
      bridge.oncalltool = (params) => callTool(params);
      bridge.onsizechange = ({ height }) => { frame.height = height; };
      bridge.oninitialized = () => bridge.sendToolInput({ arguments: {} }).then(() => bridge.sendToolResult(result));
      await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
      frame.srcdoc = html;
    };`;
    const { outputFiles } = await build({ stdin: { contents, resolveDir: ROOT }, bundle: true, write: false });
    const client = await connect("legacy", await (await createServer(studio, report)).publish());
    await page.exposeFunction("callTool", (params) => client.callTool(params));
    await page.addScriptTag({ content: outputFiles[0].text });
    const show = async (name) => {
      const { _meta } = (await client.listTools()).tools.find((tool) => tool.name === name);
      const [{ text }] = (await client.readResource({ uri: _meta.ui.resourceUri })).contents;
      await page.evaluate(([html, result]) => globalThis.show(html, result), [text, await client.callTool({ name })]);
    };
    const view = page.frameLocator("iframe");
    await show("sales_by_month");
    await expect(view.locator(".bar")).toHaveCount(12);
    await expect(view.locator("html")).toHaveCSS("color-scheme", "dark");
    await expect.poll(async () => Number(await page.locator("iframe").getAttribute("height"))).toBeGreaterThan(240);
    await shot(page, "view-host");
    await show("list_months");
    await view.getByRole("button", { name: "Check", exact: true }).nth(1).click();
    await expect(view.getByRole("row").nth(2).getByRole("cell")).toHaveText(["Feb", "3350", "yes", "Check"]);
    await client.close();
  },
);
