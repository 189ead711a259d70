import * as z from "zod";

export const providerShape = z.strictObject({
  kind: z.enum(["anthropic", "openai", "google", "compatible"]),
  baseUrl: z.string().max(2_000).optional(),
  models: z
    .array(z.string().regex(/^[\x21-\x7e]{1,200}$/, "A model's id is as its provider writes it, with no spaces."))
    .min(1, "Name at least one model.")
    .max(50),
  key: z
    .string()
    .regex(/^\s*[\x21-\x7e]{0,4000}\s*$/, "A key has only ASCII characters, and no spaces. Copy it again.")
    .optional(),
});

export type NewProvider = z.infer<typeof providerShape>;
