import * as z from "zod";
import { ruled } from "../../definition/field-shapes";
import { filePathFault } from "../../definition/names";
import type { CodeHandler } from "../../definition/types";
import type { HandlerKind } from "../kind";

export const codeKind: HandlerKind<CodeHandler> = {
  lists: ["tools", "resources", "prompts"],
  shape: z.strictObject({ type: z.literal("code"), file: ruled(filePathFault) }),
  names: ({ file }) => [["file", file, "file"]],
  run: async ({ file }, args, context, services) => (await services.load(file))(args, context),
};
