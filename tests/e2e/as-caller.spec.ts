import { expect } from "@playwright/test";
import { api, createServer } from "../support/api";
import { callOnce, textOf } from "../support/clients";
import { hasDatabase, startDatabase } from "../support/databases";
import { GITEA_PASSWORD, hasGitea, startGitea } from "../support/gitea";
import { grantFor } from "../support/grants";
import { addPerson, PASSWORD, signedInPerson } from "../support/people";
import { startUpstream } from "../support/upstream-api";
import { audit } from "./axe";
import { hostIn } from "./oauth-host";
import { press, shot, tab, test, workbench } from "./workbench";

async function signInAtGitea(page, gitea, name) {
  await press(page, `Sign in at ${gitea.host}`);
  await page.getByLabel("Username or Email Address").fill(name);
  await page.getByLabel("Password", { exact: true }).fill(GITEA_PASSWORD);
  await press(page, "Sign In");
  await press(page, "Authorize Application");
  await expect(page.getByText("Connected", { exact: true })).toBeVisible();
}

test("two people connect to Gitea by OAuth, and one imported tool answers as each", async ({
  page,
  studio,
  browser,
}) => {
  test.skip(!hasGitea(), "Gitea is not installed.");
  const names = ["first", "second"];
  const gitea = await startGitea({ issues: 0, people: names });
  const visits = [];
  try {
    const [{ editor, saved }, dialog, server] = [workbench(page), page.getByRole("dialog"), await createServer(studio)];
    await page.goto(`/servers/${server.name}`);
    await press(editor, "From OpenAPI");
    await page.getByLabel("Description text").fill(`${gitea.url}/swagger.v1.json`);
    await press(dialog, "Read it");
    await press(dialog, "Approve and read it");
    await dialog.getByLabel("Search operations").fill("userGetCurrent");
    await dialog.getByRole("checkbox", { name: /^userGetCurrent Get/ }).check();
    await press(dialog, "Add tools");
    await tab(page, "Settings");
    await expect(page.getByLabel(`Lock it to ${gitea.url}`)).toBeChecked();
    await shot(page, "caller-offered");

    await press(page, "Lock API_KEY, or make it personal");
    await dialog.getByRole("radio", { name: "Personal" }).click();
    await expect(dialog.getByLabel("Hosts that may get it")).toHaveValue(gitea.url);
    await dialog.getByLabel("People sign in with OAuth").check();
    const redirect = await dialog.getByRole("figure", { name: "Redirect URL" }).innerText();
    const app = await gitea.post("/user/applications/oauth2", {
      name: "Mortise",
      redirect_uris: [redirect],
      confidential_client: true,
    });
    await press(dialog, "Save");
    await expect(dialog.getByRole("alert")).toContainText("Authorize URL: Give a whole address");
    await dialog.getByLabel("Authorize URL").fill(`${gitea.url}/login/oauth/authorize`);
    await dialog.getByLabel("Token URL", { exact: true }).fill(`${gitea.url}/login/oauth/access_token`);
    await dialog.getByLabel("Client id").fill(app.client_id);
    await dialog.getByLabel("Client secret").fill(app.client_secret);
    await audit(page, "caller-dialog");
    await press(dialog, "Save");
    await expect(dialog).toBeHidden();
    await saved();
    await server.must("PATCH", "/settings", { access: "oauth" });
    await server.must("POST", "/versions", {});

    for (const name of names) {
      const [person, context] = [
        await addPerson(studio, "member"),
        await browser.newContext({ storageState: undefined }),
      ];
      const theirs = await context.newPage();
      const host = await hostIn(theirs, server.url);
      visits.push({ context, host, theirs });
      await theirs.getByLabel("Email").fill(person.email);
      await theirs.getByLabel("Password").fill(PASSWORD);
      await press(theirs, "Sign in");
      await expect(theirs.getByText("Not connected")).toBeVisible();
      // The first connects on the consent page, and the second only when a call asks.
      if (name === "first") {
        await audit(theirs, "caller-consent");
        await signInAtGitea(theirs, gitea, name);
      }
      visits.at(-1).client = await host.approve();
    }
    const whoIs = async ({ client }) => client.callTool({ name: "userGetCurrent" });
    const [first, second] = visits;
    await second.theirs.goto(/http\S+/.exec(textOf(await whoIs(second)))[0]);
    await signInAtGitea(second.theirs, gitea, "second");
    await audit(second.theirs, "caller-connect");
    expect((await Promise.all(visits.map(whoIs))).map(({ structuredContent }) => structuredContent.login)).toEqual(
      names,
    );

    await page.reload();
    await expect(page.getByText("2 people have connected")).toBeVisible();
    await shot(page, "caller-settings");
    await first.theirs.goto(`${studio.url}/account`);
    await expect(first.theirs.getByRole("listitem", { name: "API_KEY" })).toContainText(
      `It is sent only to ${gitea.url}`,
    );
    await shot(first.theirs, "caller-account");
    await press(first.theirs, "Disconnect API_KEY");
    await press(first.theirs.getByRole("dialog"), "Disconnect");
    await expect.poll(async () => (await whoIs(first)).isError).toBe(true);
  } finally {
    for (const { host, context } of visits) await Promise.all([host.close(), context.close()]);
    await gitea.stop();
  }
});

test("two people each get their own rows, by a filter and by row-level security", async ({ page, studio }) => {
  test.skip(!hasDatabase("postgres"), "PostgreSQL is not installed.");
  const db = await startDatabase("postgres");
  try {
    const people = [await signedInPerson(studio, "member"), await signedInPerson(studio, "member")];
    for (const { id, email } of people) await api(studio, "PATCH", `/people/${id}`, { email });
    await db.query(`create table payslips (id int primary key, owner text); create table reviews (id int primary key, owner text);
      insert into payslips values (1, '${people[0].email.toUpperCase()}'), (2, '${people[1].email}');
      insert into reviews values (3, '${people[0].email}'), (4, '${people[1].email}');
      alter table reviews enable row level security; alter table reviews force row level security;
      create policy own on reviews using (owner = current_setting('app.email', true))`);
    const [{ editor, playground, result, run, saved }, dialog] = [workbench(page), page.getByRole("dialog")];
    const server = await createServer(studio);
    await page.goto(`/servers/${server.name}`);
    await press(page, "From a database");
    await dialog.getByLabel("Database URL").fill(db.url);
    await press(dialog, "Approve and connect");
    await dialog.getByText("payslips").click();
    await press(dialog, "Add a tool for the rows of payslips whose owner is the caller's email");
    await press(dialog, "Add a tool for reviews");
    await shot(page, "caller-tables");
    await press(dialog, "Done");

    await editor.getByLabel("Row-level security").check();
    await run();
    await expect(result).toContainText("yours is not verified");
    await press(playground, "Run as…");
    await dialog.getByLabel("Email").fill(people[1].email);
    await press(dialog, "Use this caller");
    await run();
    await expect(result).toContainText(people[1].email);
    await expect(result).not.toContainText(people[0].email);
    await audit(page, "caller-sql");
    await press(playground, "Save as test");
    await press(dialog, "Save test");
    await expect(dialog).toBeHidden();
    await saved();
    expect((await server.must("POST", "/test-runs", { live: true })).results).toMatchObject([{ status: "passed" }]);

    await server.must("PATCH", "/settings", { access: "oauth" });
    await server.must("POST", "/versions", {});
    const ids = [];
    for (const person of people) {
      const grant = await grantFor(studio, server, person);
      for (const tool of ["list_my_payslips", "list_reviews"])
        ids.push((await callOnce(grant, tool)).structuredContent.result.rows.map(({ id }) => id));
    }
    expect(ids).toEqual([[1], [3], [2], [4]]);
  } finally {
    await db.stop();
  }
});

test("a pasted token is locked, and an editor who makes it personal connects from the playground", async ({
  page,
  studio,
}) => {
  const upstream = await startUpstream();
  try {
    const [{ editor, playground, result, run }, dialog, server] = [
      workbench(page),
      page.getByRole("dialog"),
      await createServer(studio),
    ];
    await page.goto(`/servers/${server.name}`);
    await press(editor, "From curl");
    await dialog.getByLabel("Command").fill(`curl ${upstream.url}/me -H "Authorization: Bearer pasted-team"`);
    await expect(dialog.getByLabel(/^Lock \w+ to this host/)).toBeChecked();
    await press(dialog, "Add tool");
    await expect(dialog).toBeHidden();
    await server.must("PATCH", "/settings", { privateNetwork: true });
    const [{ name, lock }] = (await server.must("GET", "/env")).env;
    expect(lock).toEqual({ hosts: [upstream.url], header: "authorization" });
    await run();
    await expect(result).toContainText(/"who": "team",\s+"token": "\[secret\]"/);

    await tab(page, "Settings");
    await press(page, `Lock ${name}, or make it personal`);
    await dialog.getByRole("radio", { name: "Personal" }).click();
    await press(dialog, "Save");
    await tab(page, "Build");
    await press(playground, "Run");
    const link = await playground.getByRole("link", { name: /\/connect\// }).getAttribute("href");
    const other = await page.context().newPage();
    await other.goto(link);
    await other.getByLabel(`Your ${name}`).fill("pasted-editor");
    await press(other, "Save");
    await expect(other.getByRole("status")).toContainText("That is all");
    await other.close();
    await press(playground, "Accept");
    await expect(result).toContainText('"who": "editor"');
  } finally {
    upstream.stop();
  }
});
