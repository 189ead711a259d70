import { type Definition, FORMAT } from "@/runtime/definition/types";

export const myGithub: Definition = {
  format: FORMAT,
  name: "my-github",
  version: "1.0.0",
  title: "My GitHub",
  description: "Each person's own GitHub account and the issues that are assigned to them.",
  env: [
    {
      name: "GITHUB_TOKEN",
      description: "A personal access token of yours, from GitHub's developer settings",
      secret: true,
      personal: { hosts: ["api.github.com"] },
    },
  ],
  allowedHosts: ["api.github.com"],
  apis: {
    github: {
      baseUrl: "https://api.github.com",
      headers: { Accept: "application/vnd.github+json" },
      auth: { type: "bearer", token: "{{env.GITHUB_TOKEN}}" },
    },
  },
  tools: [
    {
      name: "my_issues",
      description: "List the open issues that are assigned to the person who asks.",
      annotations: { readOnlyHint: true },
      handler: {
        type: "http",
        api: "github",
        method: "GET",
        url: "/issues",
        select: "{issues: [].{title: title, url: html_url}}",
      },
    },
    {
      name: "my_account",
      description: "Say which GitHub account the person who asks has connected.",
      annotations: { readOnlyHint: true },
      handler: { type: "http", api: "github", method: "GET", url: "/user", select: "{login: login, name: name}" },
    },
    {
      name: "my_email",
      description: "Give the work email of the person who asks.",
      annotations: { readOnlyHint: true },
      handler: { type: "text", text: "{{@caller.email}}" },
    },
  ],
  tests: [
    {
      name: "The email is the caller's",
      tool: "my_email",
      caller: { email: "someone@example.com" },
      expect: { equals: "someone@example.com" },
    },
  ],
};
