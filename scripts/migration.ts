import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { MIGRATIONS_DIR, readMigrations } from "@/lib/db/migrate";
import { schemaDiff } from "./schema-diff";

const name = process.argv[2] ?? "";
if (!/^[a-z0-9_]+$/.test(name)) {
  console.error("Name the migration: npm run migration -- add_labels");
  process.exit(1);
}
const sql = await schemaDiff();
if (sql) {
  const dir = join(MIGRATIONS_DIR, `${String(readMigrations().length + 1).padStart(4, "0")}_${name}`);
  mkdirSync(dir);
  writeFileSync(join(dir, "migration.sql"), `${sql.trim()}\n`);
  console.log(`Wrote ${dir}/migration.sql. Read it: the engine does not warn about lost data.`);
} else {
  console.log("The migrations already match the schema.");
}
