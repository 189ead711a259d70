import { StudioError } from "@/lib/base/errors";
import type { Problems } from "@/lib/builds/problems";
import type { ServerRecord } from "@/lib/db/servers";
import type { Draft, Drafts } from "@/lib/drafts/drafts";
import { sandboxSpec } from "@/lib/hosting/spec";
import { StartFailure } from "@/lib/sandbox/endings";
import type { SandboxPool } from "@/lib/sandbox/pool";
import { NOBODY, type SandboxOwner } from "@/lib/sandbox/sandbox";
import type { SandboxSpec } from "@/lib/sandbox/spec";
import type { EnvValues } from "@/lib/settings/env-values";
import type { Stores } from "@/lib/settings/stores";
import { type Issue, type JsonObject, pointer } from "@/runtime/definition/json";
import type { SavedTest, TestResult } from "@/runtime/definition/saved-test";
import { skipReason } from "@/runtime/testing/run-test";

export interface TestRun extends TestResult {
  /** Its place in the definition's `tests`. */
  index: number;
  name: string;
}

interface Parts {
  drafts: Drafts;
  envValues: EnvValues;
  problems: Problems;
  sandboxes: SandboxPool;
  stores: Stores;
}

/** Each test loads the bundle again, and a module is never unloaded, so a sandbox takes only so much. */
const CODE_PER_SANDBOX = 10_000_000;

/** Runs a draft's saved tests. */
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
    return this.runOn(
      draft,
      [...tests.entries()].filter(([index]) => indexes?.includes(index) ?? true),
      live,
    );
  }

  /** What Publish stops for. */
  async failures(draft: Draft): Promise<Issue[]> {
    const runs = await this.runOn(draft, [...(draft.definition.tests ?? []).entries()], false);
    return runs
      .filter(({ status }) => status === "failed")
      .map(({ index, name, message }) => ({
        path: pointer("tests", index),
        message: `The test "${name}" fails. ${message}`,
      }));
  }

  /** Runs tests on a draft, whether or not they are saved in it. Each comes with its index. */
  async runOn(draft: Draft, tests: [number, JsonObject][], live: boolean): Promise<TestRun[]> {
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
      const work: Parameters<SandboxPool["withTemporary"]>[2] = async (sandbox) => {
        for (
          let loaded = 0;
          queue.length > 0 && !sandbox.ending && loaded < CODE_PER_SANDBOX;
          loaded += spec.load.code.length
        ) {
          const test = queue.shift() as SavedTest;
          results.set(test, await sandbox.runTest(test));
        }
      };
      await this.#parts.sandboxes
        .withTemporary(tests[0]?.live ? "real" : "replay", spec, work, owner)
        .catch((error) => {
          if (!(error instanceof StartFailure)) throw error;
          for (const test of queue.splice(0))
            results.set(test, { status: "failed", message: `The server could not start. ${error.message}` });
        });
    }
  }
}
