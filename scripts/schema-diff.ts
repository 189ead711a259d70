import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PGlite } from "@electric-sql/pglite";
import { PrismaLibSql } from "@prisma/adapter-libsql";
import { bindMigrationAwareSqlAdapterFactory } from "@prisma/driver-adapter-utils";
import { PrismaPGlite } from "pglite-prisma-adapter";
import { packageRoot } from "@/lib/base/package-root";
import type { Provider } from "@/lib/db/engine";
import { readMigrations } from "@/lib/db/migrations";
import { schemaFor } from "./schema";

const ENGINE = join(packageRoot, "node_modules/@prisma/schema-engine-wasm/schema_engine_bg");

/** The engine's interface is undocumented, which is why its package is pinned to one build. */
interface EngineModule {
  __wbg_set_wasm(exports: WebAssembly.Exports): void;
  SchemaEngine: {
    "new"(
      options: { datamodels: [string, string][] },
      debug: () => void,
      adapter: unknown,
    ): Promise<{ diff(input: object): Promise<{ exitCode: number; stdout: string }> }>;
  };
}

/** Its bindings are module state, so it can be loaded only once. */
let engineModule: Promise<EngineModule> | undefined;

async function loadEngine(): Promise<EngineModule> {
  const bindings = await import(`${ENGINE}.js`);
  const { instance } = await WebAssembly.instantiate(readFileSync(`${ENGINE}.wasm`), {
    "./schema_engine_bg.js": bindings,
  });
  bindings.__wbg_set_wasm(instance.exports);
  (instance.exports.__wbindgen_start as () => void)();
  return bindings;
}

/** The SQL that takes the committed migrations to `schema`, or "" if they agree. It uses Prisma's WASM engine. */
export async function schemaDiff(provider: Provider, schema = schemaFor(provider)): Promise<string> {
  const postgres = provider === "postgresql" ? new PGlite() : undefined;
  const dir = mkdtempSync(join(tmpdir(), "mortise-diff-"));
  try {
    // The migrations are replayed here, because the engine's own "from migrations" diff is wrong on libsql.
    const factory = postgres
      ? new PrismaPGlite(postgres)
      : new PrismaLibSql({ url: `file:${join(dir, "scratch.db")}` });
    const scratch = await factory.connect();
    for (const { sql } of readMigrations(provider)) await scratch.executeScript(sql);
    await scratch.dispose();

    engineModule ??= loadEngine();
    const { SchemaEngine } = await engineModule;
    const adapter = bindMigrationAwareSqlAdapterFactory(factory);
    const engine = await SchemaEngine.new({ datamodels: [["schema.prisma", schema]] }, () => {}, adapter);
    const files = [{ path: "schema.prisma", content: schema }];
    const { exitCode, stdout } = await engine.diff({
      from: { tag: "schemaDatasource", files, configDir: "." },
      to: { tag: "schemaDatamodel", files },
      script: true,
      exitCode: true,
      filters: { externalTables: [], externalEnums: [] },
    });
    if (exitCode === 0) return "";
    // Text must sort by its bytes, as in SQLite, whatever the database's locale: the store pages by ranges of keys.
    return postgres ? stdout.replaceAll('" TEXT', '" TEXT COLLATE "C"') : stdout;
  } finally {
    await postgres?.close();
    rmSync(dir, { recursive: true, force: true });
  }
}
