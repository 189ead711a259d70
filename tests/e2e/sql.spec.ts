import { expect } from "@playwright/test";
import { createServer } from "../support/api";
import { hasDatabase, startDatabase } from "../support/databases";
import { shot, test, workbench } from "./workbench";

test.skip(!hasDatabase("postgres"), "PostgreSQL is not installed");

let db;
test.beforeAll(async () => {
  db = await startDatabase("postgres");
  await db.query(`create table teams (id int primary key, name text); comment on table teams is 'Who owns what';
    create table tickets (id int primary key, title text, team_id int references teams, opened date);
    insert into teams values (1, 'Support'); insert into tickets values (1, 'Printer', 1, '2026-01-01'), (2, 'Laptop', 1, null)`);
});
test.afterAll(() => db.stop());

test("a pasted URL becomes tools, and a query's parameters become inputs", async ({ page, studio }) => {
  const { editor, playground, items, result, run, writeCode, saved } = workbench(page);
  const server = await createServer(studio);
  await page.goto(`/servers/${server.name}`);
  await page.getByRole("button", { name: "From a database" }).click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Database URL").fill(`${db.url}_typo`);
  await dialog.getByRole("button", { name: "Approve and connect" }).click();
  await expect(dialog.getByRole("alert")).toContainText('database "postgres_typo" does not exist');
  await dialog.getByLabel("Database URL").fill(db.url);
  await dialog.getByRole("button", { name: "Approve and connect" }).click();
  await expect(dialog.getByRole("status")).toHaveText("Connected to PostgreSQL · 2 tables");
  await dialog.getByText("tickets").click();
  await expect(dialog.getByRole("list", { name: "Tables" })).toContainText("integer → teams");
  for (const name of ["Let the model write its own SELECT", "Add the schema as a resource", "Add a tool for tickets"])
    await dialog.getByRole("button", { name }).click();
  await shot(page, "database");
  await dialog.getByRole("button", { name: "Done" }).click();

  await playground.getByLabel("title", { exact: true }).fill("Printer");
  await run();
  await expect(result).toContainText("2026-01-01");
  await expect(result).not.toContainText("Laptop");
  await playground.getByRole("tab", { name: "Requests" }).click();
  await expect(result).toContainText(/SQL.*waiting · .* connecting · .* querying/s);
  await shot(page, "sql");
  await playground.getByRole("tab", { name: "Result" }).click();

  await writeCode("update tickets set title = :text where id = :id", "Query");
  await playground.getByLabel("text", { exact: true }).fill("Fixed");
  await playground.getByLabel("id", { exact: true }).fill("2");
  await expect(editor.getByRole("list", { name: "Problems" })).toContainText("that changes nothing can be paged");
  await editor.getByLabel("Paged").click();
  await run();
  await expect(result).toContainText("This handler is read-only");
  await editor.getByLabel("May change data").check();
  await run();
  expect(await db.query("select title from tickets where id = 2")).toEqual([{ title: "Fixed" }]);
  await saved();
  const { annotations, inputSchema } = await server.must("GET", "/tools/list_tickets");
  expect([annotations.readOnlyHint, Object.keys(inputSchema.properties)]).toEqual([
    false,
    ["id", "team_id", "opened_from", "opened_to", "limit", "text"],
  ]);

  await items.getByRole("link", { name: "query" }).click();
  await playground.getByLabel("sql", { exact: true }).fill("select name from teams");
  await run();
  await expect(result).toContainText("Support");
});
