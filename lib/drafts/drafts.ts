import { type Actor, audit } from "@/lib/auth/audit";
import type { Changes } from "@/lib/base/changes";
import { issuesError, StudioError } from "@/lib/base/errors";
import { coversPublicSuffix } from "@/lib/base/network-policy";
import { mapInSlices, withPause } from "@/lib/base/slices";
import { currentServer, noSuchServer } from "@/lib/db/current-server";
import type { Database, Queries } from "@/lib/db/database";
import type { StoredRow } from "@/lib/db/drafts";
import type { ServerRecord, ServerUpdate } from "@/lib/db/servers";
import { type Validation, validateDefinition, validationSteps } from "@/runtime/check/validate";
import type { Issue } from "@/runtime/definition/json";
import { limits, mebibytes } from "@/runtime/definition/limits";
import { joinParts, partName, type Row, splitDefinition } from "@/runtime/definition/rows";
import type { Definition } from "@/runtime/definition/types";
import { type Edit, replaceAll } from "./draft-edits";
import { withRenames } from "./item-renames";
import { checkPrecondition, type Precondition } from "./precondition";
import { RowCache } from "./row-cache";
import { keepUndo } from "./undo-log";

export interface Draft {
  /** As it was when the rows were read, so its `revision` is theirs. */
  server: ServerRecord;
  rows: Row[];
  definition: Definition;
}

export interface EditOptions extends Precondition {
  /** The state just before the edit can always be restored. */
  drastic?: boolean;
  /** The label of the token of the agent that makes it. */
  agent?: string;
  /** Another write, which is made only if the edit is. */
  also?(queries: Queries): Promise<void>;
}

const refused = (issues: Issue[]): StudioError =>
  issuesError("invalid_definition", "The definition was refused.", issues);

const taken = (name: string, holder: ServerRecord): StudioError =>
  new StudioError(
    "conflict",
    holder.name === name
      ? `A server named "${name}" already exists.`
      : `The server "${name}" is called "${holder.name}" now, and keeps its old name until it is deleted.`,
  );

/** A version, an earlier draft or a folder from before a rename has the old name in it. */
const underItsName = ({ name, formerNames }: ServerRecord, parts: ReturnType<Edit>): ReturnType<Edit> =>
  parts.map((part) =>
    part.kind === "head" && formerNames.includes(part.body?.name) ? { ...part, body: { ...part.body, name } } : part,
  );

const parseRow = ({ id, kind, revision, body }: StoredRow): Row =>
  ({ id, kind, revision, body: JSON.parse(body) }) as Row;

function accepted(validation: Validation): Definition {
  if (!validation.ok) throw refused(validation.issues);
  return validation.definition;
}

async function validated(input: unknown): Promise<Definition> {
  const steps = validationSteps(input);
  for (;;) {
    const { done, value } = await withPause(() => steps.next());
    if (done) return accepted(value);
  }
}

/** Rules that hold in a studio but not in an exported project. */
function* studioIssues(name: string, definition: Definition, before: Definition): Generator<Issue> {
  if (definition.name !== name) {
    yield { path: "/name", message: `The name must be "${name}", as in the URL, not "${definition.name}".` };
  }
  for (const [index, host] of (definition.allowedHosts ?? []).entries()) {
    // Only new entries, so that a newer list of suffixes cannot lock a stored draft.
    if (coversPublicSuffix(host) && !before.allowedHosts?.includes(host)) {
      yield { path: `/allowedHosts/${index}`, message: `Anyone can get a name under ${host}. Name the host itself.` };
    }
  }
}

/** Rows that a join would silently merge or drop. */
function* rowIssues(parts: ReturnType<Edit>): Generator<Issue> {
  const paths = new Set<string>();
  for (const part of parts) {
    if (part.kind === "files" && paths.size === paths.add(partName(part)).size) {
      yield { path: "/files", message: `There is already a file named ${part.body.path}.` };
    }
    if (part.kind === "head" && splitDefinition(accepted(validateDefinition(part.body))).length > 1) {
      yield { path: "", message: "The head's lists must be empty: items and files are rows of their own." };
    }
  }
}

/** Keeps a row's revision if its body is the same, and its position if that is still in order. */
function nextRows(parts: ReturnType<Edit>, stored: Map<string, StoredRow>, revision: number): Promise<StoredRow[]> {
  const lastPosition = new Map<string, number>();
  return mapInSlices(parts, ({ id, kind, body: value }) => {
    const [old, body] = [stored.get(id), JSON.stringify(value)];
    const position = Math.max(old?.position ?? 0, (lastPosition.get(kind) ?? -1) + 1);
    lastPosition.set(kind, position);
    if (old?.body !== body) return { id, kind, position, revision, body };
    return old.position === position ? old : { ...old, position };
  });
}

export class Drafts {
  readonly #db: Database;
  readonly #changes: Changes;
  readonly #cache = new RowCache();

  constructor(db: Database, changes: Changes) {
    this.#db = db;
    this.#changes = changes;
  }

  async read({ id, name }: ServerRecord): Promise<Draft> {
    const latest = await this.#db.servers.find({ id });
    const cached = latest && this.#cache.get(latest);
    const [server, stored] = cached
      ? [latest, cached]
      : await this.#db.transaction(async ({ servers, drafts }) => [await servers.find({ id }), await drafts.rows(id)]);
    if (!server) throw noSuchServer(name);
    this.#cache.set(server, stored);
    const rows = await mapInSlices(stored, parseRow);
    return { server, rows, definition: joinParts(rows) };
  }

  /** Saves a whole definition, and makes the server, with these settings, if there is none. */
  async replace(
    name: string,
    by: Actor,
    input: unknown,
    precondition: Precondition,
    settings: ServerUpdate = {},
  ): Promise<Draft & { created: boolean }> {
    let created = false;
    const edit = replaceAll(await validated(input));
    const find = async (queries: Queries): Promise<ServerRecord> => {
      const existing = await queries.servers.find({ name });
      // Whoever means to make a new server must not overwrite the one that had its name.
      if (existing && existing.name !== name && !precondition.ifMatch) throw taken(name, existing);
      checkPrecondition(precondition, existing);
      if (existing) return existing;
      created = true;
      await audit(queries, by, "server.create", name, name);
      return queries.servers.update((await queries.servers.create(name)).id, settings);
    };
    return { ...(await this.#save(find, edit, true)), created };
  }

  /** The old name goes on leading to the server. */
  async rename(target: ServerRecord, by: Actor, name: string): Promise<Draft> {
    const find = async (queries: Queries): Promise<ServerRecord> => {
      const [server, holder] = [await currentServer(queries, target), await queries.servers.find({ name })];
      if (holder && holder.id !== server.id) throw taken(name, holder);
      if (server.name === name) return server;
      await audit(queries, by, "server.rename", `${server.name} to ${name}`, name);
      return queries.servers.update(server.id, {
        name,
        formerNames: [...new Set([...server.formerNames, server.name])],
      });
    };
    const draft = await this.#save(find, (rows) => [...rows], false);
    this.#changes.announce(target.id, "config");
    return draft;
  }

  edit(
    target: ServerRecord,
    edit: Edit,
    { drastic = false, agent, also, ...precondition }: EditOptions = {},
  ): Promise<Draft> {
    const find = async (queries: Queries): Promise<ServerRecord> => {
      const server = await currentServer(queries, target);
      checkPrecondition(precondition, server);
      await also?.(queries);
      return server;
    };
    return this.#save(find, edit, drastic, agent);
  }

  async #save(
    find: (queries: Queries) => Promise<ServerRecord>,
    edit: Edit,
    drastic: boolean,
    agent?: string,
  ): Promise<Draft> {
    const { changed, stored, newSecrets, ...saved } = await this.#db.transaction(async (queries) => {
      const server = await find(queries);
      const rows = this.#cache.get(server) ?? (await queries.drafts.rows(server.id));
      const written = await write(queries, server, rows, edit, drastic, agent);
      const secrets = (written.definition.env ?? []).filter(({ secret }) => secret).map((variable) => variable.name);
      return { ...written, newSecrets: await queries.envValues.markSecret(server.id, secrets) };
    });
    this.#cache.set(saved.server, stored);
    if (changed) this.#changes.announce(saved.server.id, "draft");
    if (newSecrets) this.#changes.announce(saved.server.id, "config");
    return saved;
  }
}

async function write(
  queries: Queries,
  server: ServerRecord,
  current: readonly StoredRow[],
  edit: Edit,
  drastic: boolean,
  agent: string | undefined,
): Promise<Draft & { changed: boolean; stored: StoredRow[] }> {
  const stored = new Map(current.map((row) => [row.id, row]));
  const before = await mapInSlices(current, parseRow);
  const parts = await withPause(() => underItsName(server, edit(before)));
  const definition = await validated(await withPause(() => joinParts(parts)));
  const issues = await withPause(() => [
    ...rowIssues(parts),
    ...studioIssues(server.name, definition, joinParts(before)),
  ]);
  if (issues.length > 0) throw refused(issues);

  const revision = server.revision + 1;
  const next = await nextRows(parts, stored, revision);
  if (next.reduce((bytes, { body }) => bytes + Buffer.byteLength(body), 0) > limits.definitionBytes) {
    throw new StudioError("too_large", `A definition can be ${mebibytes(limits.definitionBytes)} at most.`);
  }
  const rows = parts.map((part, index) => ({ ...part, revision: (next[index] as StoredRow).revision }));
  const kept = new Set(next.map(({ id }) => id));
  const removed = [...stored.keys()].filter((id) => !kept.has(id));
  const dirty = next.filter((row) => row !== stored.get(row.id));
  const draft = { server, rows, definition, stored: next };
  if (dirty.length + removed.length === 0) return { ...draft, changed: false };
  await keepUndo(queries, server, { stored, written: dirty, removedIds: removed, drastic, agent });
  await queries.drafts.write(server.id, dirty, removed);
  return {
    ...draft,
    server: await queries.servers.update(server.id, { revision, itemRenames: withRenames(server, before, parts) }),
    changed: true,
  };
}
