import { type Definition, FORMAT } from "@/runtime/definition/types";

export const prompts: Definition = {
  format: FORMAT,
  name: "prompts",
  version: "1.0.0",
  title: "Prompt library",
  description: "The prompts that a team uses again and again.",
  env: [{ name: "TEAM", description: "Whose voice to write in", default: "the support team" }],
  resources: [
    {
      name: "style_guide",
      description: "How the team writes. The rewrite prompt embeds it.",
      uri: "prompts://style-guide",
      mimeType: "text/markdown",
      handler: {
        type: "text",
        text: "# How {{env.TEAM}} writes\n\n- Lead with the answer.\n- Use short sentences and **plain** words.\n- End with the next step.\n",
      },
    },
  ],
  prompts: [
    {
      name: "rewrite",
      description: "Rewrite a text in the team's style.",
      arguments: [{ name: "text", description: "Leave it out to rewrite the last message" }, { name: "tone" }],
      completions: { tone: ["friendly", "formal", "apologetic"] },
      handler: {
        type: "messages",
        messages: [
          { role: "user", resource: "prompts://style-guide" },
          {
            role: "user",
            text: "Following that guide{{#args.tone}} and sounding {{args.tone}}{{/args.tone}}, rewrite {{^args.text}}my last message.{{/args.text}}{{#args.text}}this:\n\n{{args.text}}{{/args.text}}",
          },
        ],
      },
    },
    {
      name: "review_change",
      description: "Review a change to some code.",
      arguments: [{ name: "diff", required: true }],
      handler: {
        type: "messages",
        messages: [
          { role: "user", text: "Review this change. List what could go wrong, worst first.\n\n{{args.diff}}" },
        ],
      },
    },
  ],
  tests: [
    {
      name: "A tone is passed on",
      prompt: "rewrite",
      arguments: { tone: "formal" },
      expect: { includes: "and sounding formal, rewrite my last message." },
    },
  ],
};
