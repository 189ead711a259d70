import type { Implementation, ServerCapabilities } from "@modelcontextprotocol/server";
import type { Definition, ServedDefinition } from "../definition/types";

/** The same for every server, so that a client that stays connected learns of a kind of item that a publish adds. */
export const CAPABILITIES: ServerCapabilities = {
  tools: { listChanged: true },
  resources: { listChanged: true, subscribe: true },
  prompts: { listChanged: true },
  completions: {},
  logging: {},
};

export function capabilitiesOf({ extensions }: ServedDefinition): ServerCapabilities {
  return extensions ? { ...CAPABILITIES, extensions } : CAPABILITIES;
}

export function serverInfo({ name, version = "0.0.0", title, description, icons }: Definition): Implementation {
  return { name, version, ...(title && { title }), ...(description && { description }), ...(icons && { icons }) };
}
