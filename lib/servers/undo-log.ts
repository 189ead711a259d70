import type { Queries } from "@/lib/db/database";
import type { StoredRow } from "@/lib/db/drafts";
import type { ServerRecord } from "@/lib/db/servers";
import { type Part, partName } from "@/runtime/definition/rows";

const STRETCH_MS = 2 * 60_000;
const MOST_STATES = 200;
const MOST_BYTES = 64 * 1024 * 1024;

interface Save {
  stored: ReadonlyMap<string, StoredRow>;
  written: StoredRow[];
  removedIds: string[];
  /** The state before it is worth keeping, however lately another was kept. */
  drastic: boolean;
}

/** Keeps the rows that a save replaces. Saves within two minutes count as one stretch, with one state before it. */
export async function keepUndo(
  { history }: Queries,
  server: ServerRecord,
  { stored, written, removedIds, drastic }: Save,
): Promise<void> {
  if (stored.size === 0) return;
  const latest = drastic || removedIds.length > 0 ? null : await history.latest(server.id);
  const goesOn = latest !== null && Date.now() - latest.at.getTime() < STRETCH_MS;
  const { revision, at } = goesOn ? latest : { revision: server.revision, at: new Date() };
  const touched = [...written, ...removedIds.map((id) => stored.get(id) as StoredRow)];
  const undos = touched.map((row) => {
    const old = stored.get(row.id);
    // A row that only moved has no name, so that it is not listed as changed.
    const moved = old !== row && old?.body === row.body;
    const name = moved ? "" : partName({ kind: row.kind, body: JSON.parse(row.body) } as Part).replaceAll("\0", "");
    return {
      revision,
      at,
      rowId: row.id,
      kind: row.kind,
      name,
      position: old?.position ?? 0,
      bytes: old?.body.length ?? 0,
      body: old?.body ?? null,
    };
  });
  await history.add(server.id, revision, undos);
  if (!goesOn) await history.prune(server.id, MOST_STATES, MOST_BYTES);
}
