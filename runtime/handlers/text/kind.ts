import * as z from "zod";
import { compiled, scopeOf } from "../../definition/template";
import type { TextHandler } from "../../definition/types";
import type { HandlerKind } from "../kind";

export const textKind: HandlerKind<TextHandler> = {
  lists: ["tools", "resources"],
  shape: z.strictObject({ type: z.literal("text"), text: z.string() }),
  templates: ({ text }) => ({ text }),
  run: ({ text, verbatim }, args, context) => (verbatim ? text : compiled(text).render(scopeOf(context, args))),
};
