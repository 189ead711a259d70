import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { migrationsDir, readMigrations } from "@/lib/db/migrations";
import { schemaDiff } from "./schema-diff";

const name = process.argv[2] ?? "";
if (!/^[a-z0-9_]+$/.test(name)) {
  console.error("Name the migration: npm run migration -- add_labels");
  process.exit(1);
}
for (const provider of ["sqlite", "postgresql"] as const) {
  const sql = await schemaDiff(provider);
  if (!sql) {
    console.log(`The migrations for ${provider} already match the schema.`);
    continue;
  }
  const dir = join(migrationsDir(provider), `${String(readMigrations(provider).length + 1).padStart(4, "0")}_${name}`);
  mkdirSync(dir);
  writeFileSync(join(dir, "migration.sql"), `${sql.trim()}\n`);
  console.log(`Wrote ${dir}/migration.sql. Read it: the engine does not warn about lost data.`);
}
