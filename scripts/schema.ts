import { readFileSync } from "node:fs";
import type { Provider } from "@/lib/db/engine";

/** There is one schema. PostgreSQL's differs only in its provider. */
export function schemaFor(provider: Provider): string {
  const schema = readFileSync(new URL("../prisma/schema.prisma", import.meta.url), "utf8");
  return schema.replace('provider = "sqlite"', `provider = "${provider}"`);
}
