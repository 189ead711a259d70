import { createAnthropic } from "@ai-sdk/anthropic";
import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { createOpenAI } from "@ai-sdk/openai";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import type { LanguageModel } from "ai";
import { type Dispatcher, fetch } from "undici";
import type { ModelAccess } from "@/lib/models/providers";

// They are given here so that no variable of the studio's environment can send a key elsewhere.
const ADDRESSES = {
  anthropic: "https://api.anthropic.com/v1",
  openai: "https://api.openai.com/v1",
  google: "https://generativelanguage.googleapis.com/v1beta",
  compatible: "",
};

export interface Connection {
  access: ModelAccess;
  model: LanguageModel;
}

export function connect(access: ModelAccess, dispatcher: Dispatcher): Connection {
  const { kind, id, key: apiKey, baseUrl: baseURL = ADDRESSES[kind] } = access;
  // A redirect would take the key along.
  const send = ((url: string, init: object) => fetch(url, { ...init, dispatcher, redirect: "manual" })) as never;
  const settings = { apiKey, baseURL, fetch: send };
  const providers = {
    anthropic: () => createAnthropic(settings),
    openai: () => createOpenAI(settings),
    google: () => createGoogleGenerativeAI(settings),
    compatible: () => createOpenAICompatible({ ...settings, name: "compatible", includeUsage: true }),
  };
  return { access, model: providers[kind]().languageModel(id) };
}
