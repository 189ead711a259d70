import { toPerson } from "@/lib/auth/roles";
import { issuesError } from "@/lib/base/errors";
import type { Keyring } from "@/lib/base/keyring";
import type { CallLog } from "@/lib/calls/call-log";
import type { CallEntry } from "@/lib/calls/entry";
import type { Database } from "@/lib/db/database";
import type { ServerRecord } from "@/lib/db/servers";
import type { Draft, Drafts } from "@/lib/drafts/drafts";
import { sandboxSpec } from "@/lib/hosting/spec";
import type { EnvValues } from "@/lib/settings/env-values";
import type { JsonObject } from "@/runtime/definition/json";
import { MASK } from "@/runtime/definition/mask";
import { type RecordedFetch, type SavedTest, type TestResult, testIssues } from "@/runtime/definition/saved-test";
import type { UpstreamExchange } from "@/runtime/server/call";
import { Cursors } from "@/runtime/server/cursors";
import { madeUp, Placeholders } from "@/runtime/testing/placeholders";
import type { SavedTests } from "./saved-tests";

interface Parts {
  db: Database;
  calls: CallLog;
  drafts: Drafts;
  envValues: EnvValues;
  keyring: Keyring;
  savedTests: SavedTests;
}

/** For a call that was not recorded. The log masks secrets and cuts long bodies, so only the replay can tell if this will do. */
function fromLog(requests: UpstreamExchange[], placeholders: Placeholders, secretName?: string): RecordedFetch[] {
  const sent = <T extends string | undefined>(text: T): T =>
    placeholders.insert(secretName ? text?.replaceAll(MASK, `{{env.${secretName}}}`) : text, "request") as T;
  return requests.flatMap(({ method, url, body, response }) => {
    if (!response) return [];
    // These are the headers that an HTTP handler reads.
    const headers = [
      ...response.headers.matchAll(/^(content-type|link|location|x-total-count|retry-after): (.*)$/gm),
    ].map(([, name, value]) => [name, name === "content-type" ? value : sent(value)]);
    const answer = {
      status: response.status,
      headers: headers.length > 0 ? Object.fromEntries(headers) : undefined,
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

/** Makes saved tests from calls. */
export class TestRecordings {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Completes a test with what these calls recorded, takes secrets and addresses out, and replays it. It saves nothing. */
  async compose(
    server: ServerRecord,
    given: JsonObject,
    callIds: string[],
  ): Promise<{ test: SavedTest; result: TestResult }> {
    const { calls, drafts, envValues, keyring } = this.#parts;
    const issues = testIssues(given);
    if (issues.length > 0) throw issuesError("invalid", "This is not a test.", issues);
    const draft = await drafts.read(server);
    const { definition } = draft;
    const found = await Promise.all(
      callIds.map((id) => calls.find(server.id, id).catch((error) => (given.live ? [] : Promise.reject(error)))),
    );
    const [first] = found.flat();
    const entries = given.live ? [] : found.flat();
    const caller = first && (await this.#callerOf(first));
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
      ...((first?.personal || first?.ranAs) && caller && { caller }),
      ...rest,
      resource: hide(resource),
      arguments: hide(new Cursors(keyring.derive("state", server.id, side)).forTest(args)),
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
      const [result] = await this.#parts.savedTests.runOn(draft, [[0, whole]], false);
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
    const plain = await replay();
    if (plain.result.status === "passed" || test.caller || !caller) return plain;
    // Code may read `ctx.caller` by itself. A test that does not need its caller is saved without that person's details.
    test.caller = caller;
    const asCaller = await replay();
    return asCaller.result.status === "passed" ? asCaller : plain;
  }

  async #callerOf({ caller: { type, id, name }, ranAs }: CallEntry): Promise<SavedTest["caller"]> {
    if (type !== "user") return undefined;
    const user = await this.#parts.db.users.find({ id });
    const { verifiedEmail: email, groups = [] } = user ? toPerson(user) : {};
    return { id, name, ...(ranAs ?? { email, groups }) };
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
      (await this.#parts.savedTests.runOn(draft, [...tests.entries()], false)).map(({ status }) => status === "passed");
    const singly = await passes(changes.map((change) => changed(change)));
    const spare = changes.filter((_change, index) => singly[index]);
    if (spare.length === 0) return test;
    return spare.length === 1 || (await passes([changed(...spare)]))[0] ? changed(...spare) : test;
  }
}
