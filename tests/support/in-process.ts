import { randomBytes } from "node:crypto";
import { buildBundle } from "@/runtime/bundle/build";
import { servedDefinition } from "@/runtime/bundle/served-definition";
import { Dispatcher } from "@/runtime/dispatch/dispatcher";
import { Runtime } from "@/runtime/server/runtime";
import { memoryStore } from "@/runtime/testing/memory-store";
import { modernRequest } from "./clients";

/** A definition that is built and served in the test's own process, with no studio and no sandbox. */
export async function inProcess(fields, platform = {}, env = {}) {
  const whole = { format: 1, name: "in-process", ...fields };
  const [definition, { code }] = [servedDefinition(whole), await buildBundle(whole)];
  const runtime = new Runtime({
    definition,
    bundle: await import(`data:text/javascript,${encodeURIComponent(code)}`),
    drivers: {},
    env,
    secrets: [],
    stateKey: randomBytes(32).toString("base64"),
    platform: { store: memoryStore(), claim: async () => true, publish() {}, ...platform },
  });
  const dispatcher = new Dispatcher({ listings: runtime.listings, runtime });
  /** Resolves to the status, every message in order, and the outcomes. `reply` answers a 2025-era question. */
  const dispatch = (body, headers, info = {}, reply = undefined) =>
    new Promise((resolve) => {
      const [messages, outcomes] = [[], []];
      const post = {
        body,
        headers: { "content-type": "application/json", accept: "application/json, text/event-stream", ...headers },
        info: { caller: { type: "local", id: "test" }, timeoutMs: 10_000, ...info },
      };
      dispatcher.dispatch(post, {
        send(json) {
          const message = JSON.parse(json);
          messages.push(message);
          if (message.method && message.id !== undefined)
            queueMicrotask(() => dispatcher.relay(info.session, { jsonrpc: "2.0", id: message.id, ...reply(message) }));
        },
        trace: (_index, { outcome }) => outcomes.push(outcome),
        end: ({ status, json }) => resolve({ status, outcomes, messages: [...messages, JSON.parse(json)] }),
      });
    });
  /** The result of one request by a modern client that can be asked questions. */
  const request = async (method, params, info) => {
    const [message] = (await dispatch(...modernRequest(method, params, { elicitation: {} }), info)).messages.slice(-1);
    return message.result ?? message;
  };
  const call = (name, args = {}, more = {}) => request("tools/call", { name, arguments: args, ...more });
  return { runtime, dispatch, request, call };
}
