import { randomBytes } from "node:crypto";
import process from "node:process";
import type { BundleModule } from "../bundle/interface";
import { resolveEnv, secretsIn } from "../definition/env";
import { isObject, type JsonObject, own } from "../definition/json";
import { limits } from "../definition/limits";
import { type Observed, observe, type SavedTest, type TestResult, testIssues } from "../definition/saved-test";
import type { Definition } from "../definition/types";
import { Dispatcher } from "../dispatch/dispatcher";
import type { Answer } from "../dispatch/sink";
import { routeFetch, withoutNetwork } from "../outbound/outbound";
import { Replay } from "../outbound/replay";
import type { CallInfo, CallMethod, Outcome, Platform } from "../server/call";
import { Catalog } from "../server/catalog";
import { withBlankCursors } from "../server/cursors";
import { Runtime, type RuntimeOptions } from "../server/runtime";
import type { StoreBackend } from "../server/store";
import { mismatch } from "./compare";
import { localRequest, type Reply } from "./local-client";
import { memoryStore } from "./memory-store";
import { DISTINCTIVE, expand, namedIn, Placeholders } from "./placeholders";

/** The server under test. `env`, `secrets` and `store` are the real ones, which only a live test gets. */
export interface TestSubject extends Pick<RuntimeOptions, "definition" | "drivers" | "env" | "secrets" | "faults"> {
  /** A new instance each time, so that no test sees another's variables. */
  loadBundle(): Promise<BundleModule>;
  store?: StoreBackend;
  timeoutMs: number;
  /** It takes the place of a random key for what the test seals. */
  ownKey?: string;
}

/** Why a test is not run, if it is not. */
export function skipReason(test: unknown, { tools, prompts }: Definition, live: boolean): string | undefined {
  const [issue] = testIssues(test);
  if (issue) return `It is not a test that can run. ${issue.path} ${issue.message}`;
  const saved = test as SavedTest;
  const item = tools?.find(({ name }) => name === saved.tool) ?? prompts?.find(({ name }) => name === saved.prompt);
  if (item?.disabled) return `${item.name} is switched off.`;
  return saved.live && !live ? "It runs for real, so it runs only when asked." : undefined;
}

/** A token that the recorded call had cached was never fetched, so a replay signs in with a made-up one. */
function withoutTokenRequests(definition: Definition): Definition {
  const apis = Object.entries(definition.apis ?? {}).map(([name, api]) => [
    name,
    api.auth?.type === "clientCredentials" ? { ...api, auth: { type: "bearer", token: "dummy" } } : api,
  ]);
  return { ...definition, apis: Object.fromEntries(apis) };
}

function replayEnv(definition: Definition, test: SavedTest): Record<string, string> {
  const { values, missing } = resolveEnv(definition, (name) => own(test.env, name));
  const made = missing.map((name) => [name, /URL$/i.test(name) ? "https://dummy.invalid" : "dummy"]);
  return { ...Object.fromEntries(made), ...values };
}

async function call(runtime: Runtime, test: SavedTest, timeoutMs: number, outcomes: Outcome[]): Promise<Observed> {
  const dispatcher = new Dispatcher({ listings: runtime.listings, runtime });
  const caller: CallInfo["caller"] = { type: test.caller ? "user" : "local", id: "test", ...test.caller };
  const info: CallInfo = { caller, timeoutMs, byAuthor: true };
  const name = test.tool ?? test.prompt;
  const method: CallMethod =
    name === undefined ? "resources/read" : test.tool === undefined ? "prompts/get" : "tools/call";
  const params = name === undefined ? { uri: test.resource } : { name, arguments: test.arguments ?? {} };
  const answers = [...(test.answers ?? [])];
  for (let round: JsonObject = {}; ; ) {
    const { headers, body } = localRequest(
      method,
      { ...params, ...round },
      runtime.items.catalog.tools.get(test.tool ?? "")?.inputSchema,
    );
    const { json } = await new Promise<Answer>((end) => {
      dispatcher.dispatch(
        { headers, body, info },
        { send() {}, end, trace: (_index, { outcome }) => outcomes.push(outcome) },
      );
    });
    const { result, error }: Reply = JSON.parse(json);
    if (!result) return { error: true, value: error?.message };
    if (!isObject(result.inputRequests)) return observe(result);
    const keys = Object.keys(result.inputRequests);
    if (keys.length > answers.length) throw new Error("It asked a question that the test has no answer for.");
    round = {
      requestState: result.requestState,
      inputResponses: Object.fromEntries(keys.map((key) => [key, answers.shift()])),
    };
  }
}

/** Runs one test. No other may run meanwhile, since it replaces the network and `process.env`. */
export function runTest(test: SavedTest, subject: TestSubject): Promise<TestResult> {
  routeFetch();
  if (test.live) return runWith(new Replay([]), test, subject);
  const replay = new Replay(expand(test.fetches ?? [], replayEnv(subject.definition, test)));
  return withoutNetwork(replay.fetch, () => runWith(replay, test, subject));
}

async function runWith(replay: Replay, test: SavedTest, subject: TestSubject): Promise<TestResult> {
  const { live } = test;
  const definition = live ? subject.definition : withoutTokenRequests(subject.definition);
  const env = live ? subject.env : replayEnv(definition, test);
  const secrets = live ? subject.secrets : secretsIn(definition, env).filter(({ length }) => length >= DISTINCTIVE);
  const expanded = expand(test, env);
  const store = (live && subject.store) || memoryStore();
  const outcomes: Outcome[] = [];
  const platform: Platform = { publish() {}, claim: async () => true, store };
  const before = { fetch: globalThis.fetch, env: process.env };
  process.env = { ...(live && before.env), ...env } as NodeJS.ProcessEnv;
  let runtime: Runtime | undefined;
  try {
    // Here and not in skipReason, because matching a URI template is the runtime's work.
    const resource =
      test.resource === undefined
        ? undefined
        : new Catalog(definition).findResource(expanded.resource as string)?.resource;
    if (resource?.disabled) return { status: "skipped", message: `${resource.name} is switched off.` };
    const stateKey = subject.ownKey ?? randomBytes(32).toString("base64");
    runtime = new Runtime({
      ...subject,
      definition,
      env,
      secrets,
      stateKey,
      inTest: true,
      isReplayed: !live,
      platform,
      bundle: await subject.loadBundle(),
    });
    const observed = await call(runtime, expanded, subject.timeoutMs, outcomes);
    const placeholders = new Placeholders(definition.env ?? [], env, secrets, namedIn(test));
    const actual = { ...observed, value: placeholders.insert(observed.value, "answer") };
    // No expected error can mean that the item is gone or does not build.
    const isBroken = outcomes.includes("build_error") || (outcomes.includes("not_found") && !resource);
    const fault =
      (isBroken && `It failed: ${actual.value}`) ||
      placeholders.insert(replay.fault(), "request") ||
      (mismatch(withBlankCursors(expanded.expect ?? {}), withBlankCursors(observed)) &&
        mismatch(withBlankCursors(test.expect ?? {}), withBlankCursors(actual)));
    const lack = outcomes.includes("blocked_host")
      ? "It opens a connection of its own, which a replay cannot answer."
      : "missed" in store && store.missed && "It reads the store, which is empty in a replay.";
    const needsMore = fault && !live && lack;
    const fits = JSON.stringify(actual).length <= limits.recordingText;
    return {
      status: fault ? "failed" : "passed",
      message: needsMore ? `${fault} ${lack}` : fault,
      ...(needsMore ? { needsLive: true } : {}),
      ...(fits && { actual }),
    };
  } catch (error) {
    return { status: "failed", message: (error as Error).message };
  } finally {
    // A handler may have wrapped it, and the next test must not meet that.
    globalThis.fetch = before.fetch;
    process.env = before.env;
    void runtime?.close().catch(() => {});
  }
}
