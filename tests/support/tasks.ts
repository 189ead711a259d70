import { expect } from "vitest";
import { codeTools } from "./api";
import { modernRequest, post } from "./clients";

const CAPABILITIES = { elicitation: {}, extensions: { "io.modelcontextprotocol/tasks": {} } };

/** Talks to an endpoint as a client that declares the tasks extension, one request at a time. */
export function taskClient(endpoint) {
  const send = async (method, params) => (await post(endpoint, ...modernRequest(method, params, CAPABILITIES))).json();
  const get = async (taskId) => {
    const { result, error } = await send("tasks/get", { taskId });
    return result ?? { error };
  };
  return {
    send,
    get,
    async start(name, args = {}) {
      const reply = await send("tools/call", { name, arguments: args });
      expect(reply).toMatchObject({ result: { resultType: "task", status: "working" } });
      return reply.result.taskId;
    },
    /** Resolves to the task once it matches. */
    async until(taskId, expected, timeout = 15_000) {
      let task;
      const read = async () => {
        task = await get(taskId);
        return task;
      };
      await expect
        .poll(read, { timeout })
        .toMatchObject(typeof expected === "string" ? { status: expected } : expected);
      return task;
    },
  };
}

export const SLEEP =
  'await (await import("node:timers/promises")).setTimeout(args.ms ?? 0, null, { signal: ctx.signal });';

/**
 * Tools that tell `url` of each step. They wait at a gate, which is a request that the test answers when it likes, so no
 * test depends on how long anything takes.
 */
export function gatedTools(url, word = "done") {
  const source = `const tell = (what) => fetch("${url}/" + args.job + "/" + what, { signal: ctx.signal }).then((answer) => answer.text());
    const first = await ctx.once("first", () => tell("first"));
    ctx.progress(1, 2, "Half way");
    await tell("gate");
    return first + " ${word}";`;
  return codeTools({
    resumed: { source, task: { resume: true, poll: true }, timeoutMs: 300_000 },
    plain: { source, task: {}, timeoutMs: 300_000 },
  });
}

/** The other end of gatedTools, as a handler for loopbackServer. */
export function gates() {
  const [seen, waiting, opened] = [[], new Map(), new Set()];
  const at = (job) => [...waiting].flatMap(([response, its]) => (its === job ? [response] : []));
  const state = {
    /** The most runs of one job that were ever at its gate together. */
    mostAtOnce: 0,
    count: (job, what) => seen.filter((path) => path === `/${job}/${what}`).length,
    waiting: (job) => at(job).length,
    open(job) {
      opened.add(job);
      for (const response of at(job)) response.end();
    },
    respond({ url }, response) {
      const [, job, what] = url.split("/");
      seen.push(url);
      if (what !== "gate" || opened.has(job)) return response.end(job);
      waiting.set(response, job);
      response.on("close", () => waiting.delete(response));
      state.mostAtOnce = Math.max(state.mostAtOnce, at(job).length);
    },
  };
  return state;
}
