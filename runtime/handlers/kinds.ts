import type { Item } from "../definition/types";
import { blobKind } from "./blob/kind";
import { codeKind } from "./code/kind";
import { httpKind } from "./http/kind";
import type { HandlerKind } from "./kind";
import { mcpKind } from "./mcp/kind";
import { messagesKind } from "./messages/kind";
import { sqlKind } from "./sql/kind";
import { textKind } from "./text/kind";

type Handler = Item["handler"];

/** A new kind of handler is a folder beside these, a line here, and a form in components/. */
export const HANDLER_KINDS: { [Type in Handler["type"]]: HandlerKind<Extract<Handler, { type: Type }>> } = {
  code: codeKind,
  text: textKind,
  blob: blobKind,
  http: httpKind,
  sql: sqlKind,
  mcp: mcpKind,
  messages: messagesKind,
};

export const kindOf = ({ type }: Handler): HandlerKind<Handler> => HANDLER_KINDS[type];
