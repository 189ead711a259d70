import type { CallLog } from "@/lib/calls/call-log";
import type { ServerRecord } from "@/lib/db/servers";
import { issuesError, StudioError } from "@/lib/errors";
import type { Problems } from "@/lib/problems/problems";
import type { SandboxPool } from "@/lib/sandbox/pool";
import { NOBODY, type SandboxOwner, StartFailure } from "@/lib/sandbox/sandbox";
import { type SandboxSpec, sandboxSpec } from "@/lib/sandbox/spec";
import { type Issue, type JsonObject, pointer } from "@/runtime/definition/json";
import { MASK } from "@/runtime/definition/mask";
import { type RecordedFetch, type SavedTest, type TestResult, testIssues } from "@/runtime/definition/saved-test";
import type { UpstreamExchange } from "@/runtime/server/call";
import { madeUp, Placeholders } from "@/runtime/testing/placeholders";
import { skipReason } from "@/runtime/testing/run-test";
import type { Draft, Drafts } from "./drafts";
import type { EnvValues } from "./env-values";
import type { Stores } from "./stores";

export interface TestRun extends TestResult {
  /** Its place in the definition's `tests`. */
  index: number;
  name: string;
}

interface Parts {
  calls: CallLog;
  drafts: Drafts;
  envValues: EnvValues;
  problems: Problems;
  sandboxes: SandboxPool;
  stores: Stores;
}

/** Each test loads the bundle again, and a module is never unloaded, so a sandbox takes only so much. */
const CODE_PER_SANDBOX = 10_000_000;

/** For a call that was not recorded. The log masks secrets and cuts long bodies, so only the replay can tell if this will do. */
function fromLog(requests: UpstreamExchange[], placeholders: Placeholders, secretName?: string): RecordedFetch[] {
  const sent = <T extends string | undefined>(text: T): T =>
    placeholders.insert(secretName ? text?.replaceAll(MASK, `{{env.${secretName}}}`) : text, "request") as T;
  return requests.flatMap(({ method, url, body, response }) => {
    if (!response) return [];
    const type = /^content-type: (.*)$/m.exec(response.headers)?.[1];
    const answer = {
      status: response.status,
      headers: type ? { "content-type": type } : undefined,
      body: placeholders.insert(response.body, "answer"),
    };
    return [
      {
        method: method.toUpperCase(),
        url: sent(url),
        body: sent(body),
        response: answer,
      },
    ];
  });
}

/** Runs a draft's saved tests, and makes them from playground runs. */
export class SavedTests {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async run(
    server: ServerRecord,
    { indexes, live = false }: { indexes?: number[]; live?: boolean },
  ): Promise<TestRun[]> {
    const draft = await this.#parts.drafts.read(server);
    const { tests = [] } = draft.definition;
    const absent = indexes?.find((index) => index >= tests.length);
    if (absent !== undefined) throw new StudioError("not_found", `There is no test at index ${absent}.`);
    return this.#runs(
      draft,
      [...tests.entries()].filter(([index]) => indexes?.includes(index) ?? true),
      live,
    );
  }

  /** What Publish stops for. */
  async failures(draft: Draft): Promise<Issue[]> {
    const runs = await this.#runs(draft, [...(draft.definition.tests ?? []).entries()], false);
    return runs
      .filter(({ status }) => status === "failed")
      .map(({ index, name, message }) => ({
        path: pointer("tests", index),
        message: `The test "${name}" fails. ${message}`,
      }));
  }

  /** Completes a test with what these calls recorded, takes secrets and addresses out, and replays it. It saves nothing. */
  async compose(
    server: ServerRecord,
    given: JsonObject,
    callIds: string[],
  ): Promise<{ test: SavedTest; result: TestResult }> {
    const { calls, drafts, envValues } = this.#parts;
    const issues = testIssues(given);
    if (issues.length > 0) throw issuesError("invalid", "This is not a test.", issues);
    const draft = await drafts.read(server);
    const { definition } = draft;
    const entries = given.live ? [] : await Promise.all(callIds.map((id) => calls.find(server.id, id)));
    const side = entries.some(({ endpoint }) => endpoint === "live") ? "live" : "draft";
    const { env, secrets } = sandboxSpec(
      server,
      { definition, code: "", sourceMap: "" },
      await envValues.open(server.id, side),
    ).load;
    const placeholders = new Placeholders(definition.env ?? [], env, secrets);
    const { expect, answers, arguments: args, resource, ...rest } = given as SavedTest;
    const hide = <T>(value: T): T => placeholders.insert(value, "answer");
    const test: SavedTest = {
      ...rest,
      resource: hide(resource),
      arguments: hide(args),
      answers: hide(answers),
      expect: expect && { ...expect, equals: hide(expect.equals), includes: hide(expect.includes) },
    };
    if (test.live) return { test, result: { status: "skipped" } };

    const standIns = placeholders.standIns(JSON.stringify([args, answers]));
    const replay = async (secretName?: string): Promise<{ test: SavedTest; result: TestResult }> => {
      const fetches = entries.flatMap(({ recording, requests = [] }): RecordedFetch[] =>
        recording ? JSON.parse(recording) : fromLog(requests, placeholders, secretName),
      );
      const whole = {
        ...test,
        ...(Object.keys(standIns).length > 0 && { env: standIns }),
        ...(fetches.length > 0 && { fetches }),
      };
      const [result] = await this.#runs(draft, [[0, whole]], false);
      return {
        test: result?.status === "passed" ? await this.#withNeededValues(draft, whole) : whole,
        result: result as TestResult,
      };
    };
    // The log does not say which secret it masked in a request, so the replay is tried with each.
    const sent = entries.flatMap(({ recording, requests = [] }) => (recording ? [] : requests));
    if (sent.some(({ url, body }) => `${url} ${body}`.includes(MASK))) {
      for (const name of Object.keys(env).filter((each) => secrets.includes(env[each] as string))) {
        const attempt = await replay(name);
        if (attempt.result.status === "passed") return attempt;
      }
    }
    return replay();
  }

  /** A passing test, with a made-up value for each variable that makes no difference to it. */
  async #withNeededValues(draft: Draft, test: SavedTest): Promise<SavedTest> {
    const changes = Object.entries(test.env ?? {}).flatMap(([name, value]) =>
      madeUp(name, value) === value ? [] : [{ [name]: madeUp(name, value) }],
    );
    const changed = (...values: Record<string, string>[]): SavedTest => ({
      ...test,
      env: Object.assign({}, test.env, ...values),
    });
    const passes = async (tests: SavedTest[]): Promise<boolean[]> =>
      (await this.#runs(draft, [...tests.entries()], false)).map(({ status }) => status === "passed");
    const singly = await passes(changes.map((change) => changed(change)));
    const spare = changes.filter((_change, index) => singly[index]);
    if (spare.length === 0) return test;
    return spare.length === 1 || (await passes([changed(...spare)]))[0] ? changed(...spare) : test;
  }

  async #runs(draft: Draft, tests: [number, JsonObject][], live: boolean): Promise<TestRun[]> {
    const { problems, envValues, stores } = this.#parts;
    const { server, definition } = draft;
    const results = new Map<JsonObject, TestResult>();
    for (const [, test] of tests) {
      const message = skipReason(test, definition, live);
      if (message) results.set(test, { status: "skipped", message });
    }
    const waiting = tests.map(([, test]) => test as SavedTest).filter((test) => !results.has(test));
    if (waiting.length > 0) {
      const content = { definition, ...(await problems.analysis(draft)) };
      // A replay's sandbox has no hosts, no values and no store, so nothing that a handler does there can have an effect.
      const sealed = sandboxSpec(
        { ...server, privateNetwork: false },
        { ...content, definition: { ...definition, allowedHosts: [] } },
        new Map(),
      );
      await this.#inSandboxes(
        waiting.filter((test) => !test.live),
        { ...sealed, edited: true },
        NOBODY,
        results,
      );
      const owner: SandboxOwner = { ...NOBODY, store: (request) => stores.serve(server.id, "draft", request) };
      await this.#inSandboxes(
        waiting.filter((test) => test.live),
        sandboxSpec(server, content, await envValues.open(server.id, "draft")),
        owner,
        results,
      );
    }
    return tests.map(([index, test]) => ({ index, name: String(test.name), ...(results.get(test) as TestResult) }));
  }

  /** A test that ends its sandbox fails alone, and the rest get a new one. */
  async #inSandboxes(
    tests: SavedTest[],
    spec: SandboxSpec,
    owner: SandboxOwner,
    results: Map<JsonObject, TestResult>,
  ): Promise<void> {
    const queue = [...tests];
    while (queue.length > 0) {
      const work: Parameters<SandboxPool["briefly"]>[1] = async (sandbox) => {
        for (
          let loaded = 0;
          queue.length > 0 && !sandbox.ending && loaded < CODE_PER_SANDBOX;
          loaded += spec.load.code.length
        ) {
          const test = queue.shift() as SavedTest;
          results.set(test, await sandbox.runTest(test));
        }
      };
      await this.#parts.sandboxes.briefly(spec, work, owner).catch((error) => {
        if (!(error instanceof StartFailure)) throw error;
        for (const test of queue.splice(0))
          results.set(test, { status: "failed", message: `The server could not start. ${error.message}` });
      });
    }
  }
}
