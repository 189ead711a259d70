import { mapInSlices } from "@/lib/base/slices";
import type { Queries } from "@/lib/db/database";
import type { StoredRow } from "@/lib/db/drafts";
import type { Undo } from "@/lib/db/history";
import type { ServerRecord } from "@/lib/db/servers";
import { isCheck, type Part, partName } from "@/runtime/definition/rows";

const STRETCH_MS = 2 * 60_000;
const MOST_STATES = 200;
const MOST_BYTES = 64 * 1024 * 1024;

interface Save {
  stored: ReadonlyMap<string, StoredRow>;
  written: StoredRow[];
  removedIds: string[];
  /** The state before it is worth keeping, however lately another was kept. */
  drastic: boolean;
  /** The label of an agent's token. Its edits share no stretch with anyone else's. */
  agent?: string;
}

const nameOf = ({ kind, body }: StoredRow): string =>
  partName({ kind, body: JSON.parse(body) } as Part).replaceAll("\0", "");

/** A row that did not change is kept under a name that no such row can have, so that it is not listed. */
export const unlisted = ({ kind }: { kind: string }): string => (kind === "head" ? "-" : "");

/** Says that in the state at `revision` the row was `then`, or was not there. */
function undoOf(
  { revision, at, agent }: Pick<Undo, "revision" | "at" | "agent">,
  row: StoredRow,
  then: StoredRow | undefined,
  name: string,
): Undo {
  const { position = 0, body = null } = then ?? {};
  return { revision, at, agent, rowId: row.id, kind: row.kind, name, position, bytes: body?.length ?? 0, body };
}

/** Keeps the rows that a save replaces. Saves within two minutes count as one stretch, with one state before it. */
export async function keepUndo(
  { history }: Queries,
  server: ServerRecord,
  { stored, written, removedIds, drastic, agent }: Save,
): Promise<void> {
  if (stored.size === 0) return;
  const latest = drastic || removedIds.length > 0 ? null : await history.latest(server.id);
  const goesOn = latest !== null && latest.agent === (agent ?? null) && Date.now() - latest.at.getTime() < STRETCH_MS;
  const stretch = goesOn ? latest : { revision: server.revision, at: new Date(), agent: agent ?? null };
  const touched = [...written, ...removedIds.map((id) => stored.get(id) as StoredRow)];
  const undos = await mapInSlices(touched, (row) => {
    const old = stored.get(row.id);
    const moved = old !== row && old?.body === row.body;
    return undoOf(stretch, row, old, moved ? unlisted(row) : nameOf(row));
  });
  await history.add(server.id, stretch.revision, undos);
  if (!goesOn) await history.prune(server.id, MOST_STATES, MOST_BYTES);
}

/** Keeps a state in which `parts` stand in place of the rows that have their ids or their names. */
export async function keepAlternative(
  { history }: Queries,
  server: ServerRecord,
  current: StoredRow[],
  parts: (Part & { id: string })[],
): Promise<void> {
  const stored = new Map(current.map((row) => [row.id, row]));
  const rows = new Map<string, StoredRow>(
    parts.map(({ id, kind, body }) => {
      const position = stored.get(id)?.position ?? 2 ** 30;
      return [id, { id, kind, position, revision: 0, body: JSON.stringify(body) }];
    }),
  );
  const names = new Set(parts.map((part) => `${part.kind}/${partName(part)}`));
  const namesakes = current.filter(
    (row) => !isCheck(row) && !rows.has(row.id) && names.has(`${row.kind}/${nameOf(row)}`),
  );
  const touched = [...rows.values(), ...namesakes];
  // Older states are worked out through this one, so the state before it must say what these rows really were.
  const latest = await history.latest(server.id);
  if (latest)
    await history.add(
      server.id,
      latest.revision,
      touched.map((row) => undoOf(latest, row, stored.get(row.id), unlisted(row))),
    );
  const state = { revision: server.revision, at: new Date(), agent: null };
  await history.add(
    server.id,
    state.revision,
    touched.map((row) => undoOf(state, row, rows.get(row.id), nameOf(row))),
  );
  await history.prune(server.id, MOST_STATES, MOST_BYTES);
}
