import { type Definition, FORMAT } from "@/runtime/definition/types";

export const skill: Definition = {
  format: FORMAT,
  name: "incidents",
  version: "1.0.0",
  title: "Incident reports",
  description: "Teaches the model how this team writes up an incident.",
  tools: [
    {
      name: "severity_levels",
      description: "Gives the levels of severity, and what each means.",
      annotations: { readOnlyHint: true },
      handler: {
        type: "text",
        text: "1: Customers cannot work.\n2: Some customers are hindered.\n3: No customer noticed.",
      },
    },
  ],
  skills: [{ folder: "skills/incident-report" }],
  tests: [{ name: "The levels are given", tool: "severity_levels", expect: { includes: "cannot work" } }],
  files: {
    "skills/incident-report/SKILL.md": `---
name: incident-report
description: Writes up an incident in the team's format. Use it when someone asks for a post-mortem or an incident report.
---

# Writing an incident report

1. Ask what happened, when it began and when it ended.
2. Call \`severity_levels\`, and choose the level that fits.
3. Fill in [the template](references/template.md). Name causes, and never people.
`,
    "skills/incident-report/references/template.md": `# {{title}}

Severity: {{level}}

## What customers saw

## The cause

## What we will change
`,
  },
};
