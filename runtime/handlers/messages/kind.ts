import * as z from "zod";
import { text } from "../../definition/field-shapes";
import { compiled, scopeOf } from "../../definition/template";
import type { MessagesHandler } from "../../definition/types";
import type { HandlerKind, NamingField } from "../kind";

export const messagesKind: HandlerKind<MessagesHandler> = {
  lists: ["prompts"],
  shape: z.strictObject({
    type: z.literal("messages"),
    messages: z.array(z.strictObject({ role: z.enum(["user", "assistant"]), text, resource: text })),
  }),
  templates: ({ messages }) => ({ messages: messages.map(({ text, resource }) => ({ text, resource })) }),
  names: ({ messages }) =>
    messages.flatMap(({ resource }, index): NamingField[] =>
      resource?.includes("{{") ? [] : [["resource", resource, "messages", String(index), "resource"]],
    ),
  async run({ messages }, args, context, services) {
    const render = (template: string): string => compiled(template).render(scopeOf(context, args));
    const groups = messages.map(async ({ role, text = "", resource }) => {
      if (resource === undefined) return [{ role, content: render(text) }];
      const uri = render(resource);
      // Two embedded resources may share a handler, and so its keys.
      const once = (key: string, work: () => void): Promise<never> =>
        context.once(`${uri} ${key}`, work) as Promise<never>;
      const { contents } = await services.readResource(uri, { ...context, once });
      return contents.map((embedded) => ({ role, content: { type: "resource", resource: embedded } }));
    });
    return (await Promise.all(groups)).flat();
  },
};
