import { setImmediate } from "node:timers/promises";
import { createAnthropic } from "@ai-sdk/anthropic";
import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { createOpenAI } from "@ai-sdk/openai";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import type { LanguageModel } from "ai";
import { type Dispatcher, fetch } from "undici";
import type { ModelAccess } from "@/lib/models/providers";
import type { JsonSchema } from "@/runtime/definition/types";
import { ProviderError } from "./provider-error";

// They are given here so that no variable of the studio's environment can send a key elsewhere.
const ADDRESSES = {
  anthropic: "https://api.anthropic.com/v1",
  openai: "https://api.openai.com/v1",
  google: "https://generativelanguage.googleapis.com/v1beta",
  compatible: "",
};
const SLICE_BYTES = 1_024;

export interface Connection {
  access: ModelAccess;
  dispatcher: Dispatcher;
}

/** The SDK works through all that has arrived without a pause, and a proxy may pass thousands of events on at once. */
async function* inSlices(body: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  for await (const chunk of body)
    for (let at = 0; at < chunk.length; at += SLICE_BYTES)
      yield await setImmediate(chunk.subarray(at, at + SLICE_BYTES));
}

/** The SDK turns a schema into Google's older dialect, and fails on any that does not fit. Google also takes JSON Schema. */
function withJsonSchemas(body: string, schemas: Map<string, JsonSchema>): string {
  const request = JSON.parse(body);
  for (const declaration of request.tools?.[0]?.functionDeclarations ?? [])
    Object.assign(declaration, { parameters: undefined, parametersJsonSchema: schemas.get(declaration.name) });
  return JSON.stringify(request);
}

/** `schemas` are those of the tools that it will be offered, by their names. */
export function modelFor({ access, dispatcher }: Connection, schemas: Map<string, JsonSchema>): LanguageModel {
  const { provider, kind, id, key: apiKey, baseUrl: baseURL = ADDRESSES[kind] } = access;
  const send = async (url: string, init: { body: string }): Promise<Response> => {
    const body = kind === "google" ? withJsonSchemas(init.body, schemas) : init.body;
    // A redirect would take the key along.
    const answer = await fetch(url, { ...init, body, dispatcher, redirect: "manual" });
    if (answer.ok && /html|application\/json/i.test(answer.headers.get("content-type") ?? "")) {
      await answer.body?.cancel();
      throw new ProviderError(
        `${provider} did not answer with a stream of events. An admin should check its address.`,
        true,
      );
    }
    return new Response(answer.body && (inSlices(answer.body) as never), {
      status: answer.status,
      statusText: answer.statusText,
      headers: [...answer.headers],
    });
  };
  const settings = { apiKey, baseURL, fetch: send as never };
  const providers = {
    anthropic: () => createAnthropic(settings),
    openai: () => createOpenAI(settings),
    google: () => createGoogleGenerativeAI(settings),
    compatible: () => createOpenAICompatible({ ...settings, name: "compatible", includeUsage: true }),
  };
  return providers[kind]().languageModel(id);
}
