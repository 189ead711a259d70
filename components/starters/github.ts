import { type Definition, FORMAT } from "@/runtime/definition/types";

const repository = {
  owner: { type: "string", description: "A user or an organisation" },
  repo: { type: "string", description: "The repository's name" },
};

export const github: Definition = {
  format: FORMAT,
  name: "github",
  version: "1.0.0",
  title: "GitHub issues",
  description: "Read the issues of a GitHub repository.",
  env: [
    { name: "BASE_URL", description: "Change it for GitHub Enterprise", default: "https://api.github.com" },
    { name: "GITHUB_TOKEN", description: "Needed for private repositories", secret: true, optional: true },
  ],
  allowedHosts: ["api.github.com"],
  apis: {
    github: {
      baseUrl: "{{env.BASE_URL}}",
      headers: { Accept: "application/vnd.github+json" },
      auth: { type: "bearer", token: "{{env.GITHUB_TOKEN}}" },
    },
  },
  tools: [
    {
      name: "list_issues",
      description: "List the newest issues of a repository.",
      inputSchema: {
        type: "object",
        properties: { ...repository, state: { type: "string", enum: ["open", "closed", "all"], default: "open" } },
        required: ["owner", "repo"],
      },
      annotations: { readOnlyHint: true },
      handler: {
        type: "http",
        api: "github",
        method: "GET",
        url: "/repos/{{args.owner}}/{{args.repo}}/issues",
        query: { state: "{{args.state}}" },
        select: "{issues: [?!pull_request].{number: number, title: title, url: html_url}}",
      },
    },
    {
      name: "get_issue",
      description: "Read one issue.",
      inputSchema: {
        type: "object",
        properties: { ...repository, number: { type: "integer", minimum: 1, description: "The issue's number" } },
        required: ["owner", "repo", "number"],
      },
      annotations: { readOnlyHint: true },
      handler: {
        type: "http",
        api: "github",
        method: "GET",
        url: "/repos/{{args.owner}}/{{args.repo}}/issues/{{args.number}}",
        select: "{title: title, state: state, labels: labels[].name, text: body}",
      },
    },
  ],
  tests: [
    {
      name: "Pull requests are left out of the list",
      tool: "list_issues",
      arguments: { owner: "example", repo: "app" },
      fetches: [
        {
          method: "GET",
          url: "{{env.BASE_URL}}/repos/example/app/issues?state=open",
          response: {
            status: 200,
            headers: { "content-type": "application/json" },
            body: JSON.stringify([
              { number: 2, title: "Fix the crash", pull_request: { url: "https://example.com/2" } },
              { number: 1, title: "It crashes", html_url: "https://example.com/1" },
            ]),
          },
        },
      ],
      expect: { equals: { issues: [{ number: 1, title: "It crashes", url: "https://example.com/1" }] } },
    },
  ],
};
