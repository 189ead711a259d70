import { setTimeout as sleep } from "node:timers/promises";
import type { ClientCapabilities } from "../../definition/authoring";
import type { JsonObject } from "../../definition/json";
import type { HandlerContext } from "../../server/context";
import type { Question } from "../../server/questions/question";
import type { McpReply, McpRequest } from "./driver";

const MOST_ROUNDS = 50;
/** A server may ask nothing, and only want to be called again. */
const EMPTY_ROUND_MS = 250;

/** The other server is told what this caller's client can be asked, and nothing else of it. */
export const askable = ({ elicitation, sampling, roots }: ClientCapabilities): ClientCapabilities => ({
  ...(elicitation && {
    elicitation: { ...((elicitation.form || !elicitation.url) && { form: {} }), ...(elicitation.url && { url: {} }) },
  }),
  ...(sampling && { sampling: sampling.tools ? { tools: {} } : {} }),
  ...(roots && { roots: {} }),
});

async function answerTo({ method, params = {} }: Question, context: HandlerContext): Promise<unknown> {
  if (method === "roots/list") return context.roots();
  const { _meta, task: _task, key: _key, ...asked } = params;
  if (method === "sampling/createMessage") {
    const { text: _, ...answer } = await context.sample(asked);
    return answer;
  }
  const { mode, message, url, requestedSchema: schema } = asked;
  return context.elicit((mode === "url" ? { message, url } : { message, schema }) as never);
}

/**
 * Sends a request, and passes the server's questions to the caller until it has an end. A question restarts the handler,
 * so each round is remembered, and is sent once. The plain result of a request that only reads need not be kept.
 */
export async function converse(
  first: McpRequest,
  onlyReads: boolean,
  context: HandlerContext,
  send: (request: McpRequest) => Promise<McpReply>,
): Promise<Exclude<McpReply, { inputRequests: unknown }>> {
  let request = first;
  for (let round = 0; round < MOST_ROUNDS; round++) {
    let sent: Promise<McpReply> | undefined;
    const work = async (): Promise<McpReply | null> => {
      sent = send(request);
      const reply = await sent;
      return onlyReads && round === 0 && !("inputRequests" in reply) ? null : reply;
    };
    // What is remembered of an error is only its words, so the run that met it throws the error itself.
    const kept = await context
      .once(`mcp ${first.params.uri ?? ""} ${round}`, work as never)
      .catch((error) => sent ?? Promise.reject(error));
    const reply = await (sent ?? (kept as McpReply | null) ?? send(request));
    if (!("inputRequests" in reply)) return reply;
    const { inputRequests, requestState, ticket } = reply;
    const answers = Object.entries(inputRequests).map(async ([key, question]) => [
      key,
      await answerTo(question, context),
    ]);
    if (answers.length === 0) await sleep(EMPTY_ROUND_MS, undefined, { signal: context.signal });
    const inputResponses: JsonObject = Object.fromEntries(await Promise.all(answers));
    request = { ...first, inputResponses, requestState, ticket };
  }
  throw new Error(`The MCP server asked more than ${MOST_ROUNDS} rounds of questions.`);
}
