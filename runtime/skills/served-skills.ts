import { createHash } from "node:crypto";
import { own } from "../definition/json";
import { SKILL_FILE } from "../definition/skill-files";
import type { Definition, Resource, SkillEntry } from "../definition/types";
import { readSkills, type Skill, type SkillFile } from "./read-skill";

export const SKILLS_EXTENSION = "io.modelcontextprotocol/skills";

const MIME_TYPES = {
  ...{
    md: "text/markdown",
    html: "text/html",
    css: "text/css",
    csv: "text/csv",
    js: "text/javascript",
    py: "text/x-python",
  },
  ...{ json: "application/json", xml: "application/xml", yaml: "application/yaml", yml: "application/yaml" },
  ...{
    png: "image/png",
    jpg: "image/jpeg",
    jpeg: "image/jpeg",
    gif: "image/gif",
    webp: "image/webp",
    svg: "image/svg+xml",
  },
  ...{ pdf: "application/pdf", zip: "application/zip" },
};

/** Only what a URL's path cannot hold is encoded, so that a client which parses the address gets the same one. */
const uriOf = (name: string, path: string): string =>
  new URL(`skill://${name}/${path.replace(/[%#?\s]/g, encodeURIComponent)}`).href;

function resourceOf({ name, frontmatter }: Skill, { path, bytes, text }: SkillFile): Resource {
  const type = own(MIME_TYPES, /\.(\w+)$/.exec(path)?.[1]?.toLowerCase() ?? "");
  return {
    ...(path === SKILL_FILE
      ? { name, description: frontmatter.description as string }
      : { name: path, unlisted: true }),
    uri: uriOf(name, path),
    mimeType: type ?? (text === undefined ? "application/octet-stream" : "text/plain"),
    size: bytes.length,
    handler:
      text === undefined ? { type: "blob", base64: bytes.toString("base64") } : { type: "text", text, verbatim: true },
  };
}

function entryOf({ name, frontmatter, files }: Skill): SkillEntry {
  const resources = files.map(({ path, bytes }) => ({
    uri: uriOf(name, path),
    digest: `sha256:${createHash("sha256").update(bytes).digest("hex")}`,
    size: bytes.length,
  }));
  return { uri: uriOf(name, SKILL_FILE), frontmatter, resources };
}

/** Only a draft can have a broken skill. It is left out, and shows as a problem. */
export function servedSkills(definition: Definition): { entries: SkillEntry[]; resources: Resource[] } {
  const skills = readSkills(definition).filter(({ faults }) => faults.length === 0);
  return {
    entries: skills.map(entryOf),
    resources: skills.flatMap((skill) => skill.files.map((file) => resourceOf(skill, file))),
  };
}
