import { type Client, ProtocolError, ProtocolErrorCode, type RequestOptions } from "@modelcontextprotocol/client";
import * as z from "zod";
import type { JsonObject } from "../../definition/json";

const MOST_PAGES = 200;

const LISTS = [
  ["tools", "tools/list", "tools"],
  ["resources", "resources/list", "resources"],
  ["resourceTemplates", "resources/templates/list", "resources"],
  ["prompts", "prompts/list", "prompts"],
] as const;

/** The entries are read as they come, so that one bad entry does not cost the whole list. */
async function entriesOf(client: Client, key: string, method: string, options: RequestOptions): Promise<unknown[]> {
  const entries: unknown[] = [];
  for (let [pages, cursor]: [number, unknown] = [0, undefined]; pages < MOST_PAGES; pages++) {
    const page = await client.request(
      { method, params: { cursor } },
      z.looseObject({ [key]: z.array(z.unknown()) }),
      options,
    );
    entries.push(...(page[key] as unknown[]));
    if (!page.nextCursor || page.nextCursor === cursor) return entries;
    cursor = page.nextCursor;
  }
  throw new Error(`Its list has more than ${MOST_PAGES} pages.`);
}

/** All that a server lists. `faults` names the lists that it failed to give. */
export async function listAll(client: Client, options: RequestOptions): Promise<JsonObject> {
  const faults: JsonObject = {};
  const all: JsonObject = { server: client.getServerVersion(), instructions: client.getInstructions(), faults };
  for (const [key, method, capability] of LISTS) {
    if (!client.getServerCapabilities()?.[capability]) continue;
    all[key] = await entriesOf(client, key, method, options).catch((error) => {
      if (!(error instanceof ProtocolError)) throw error;
      if (error.code !== ProtocolErrorCode.MethodNotFound) faults[key] = error.message;
      return [];
    });
  }
  return all;
}
