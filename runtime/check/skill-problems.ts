import { posix } from "node:path";
import { own, pointer } from "../definition/json";
import { SKILL_FILE } from "../definition/skill-files";
import type { Definition } from "../definition/types";
import { readSkills, type Skill, type SkillFault } from "../skills/read-skill";
import type { Problem } from "./problem";

/** The format's own advice, since a host puts all of SKILL.md into the model's context. */
const ADVISED_LINES = 500;
const MOST_LINKS_SHOWN = 20;
/** An inline link or image, or the definition of a reference. */
const LINK =
  /\]\(\s{0,9}(?:<([^<>\n]{1,300})>|([^\s()]{1,300}))|^ {0,3}\[[^\]^\n]{1,100}\]:[\t ]{1,9}<?([^\s<>]{1,300})/g;

function decoded(target: string): string {
  try {
    return decodeURIComponent(target);
  } catch {
    return target;
  }
}

/** Links in code, which are examples, and links to the web do not count. */
function* brokenLinks({ files }: Skill): Generator<SkillFault> {
  const paths = files.map(({ path }) => path.normalize());
  const exists = (wanted: string): boolean =>
    wanted === "." || paths.some((path) => path === wanted || path.startsWith(`${wanted}/`));
  for (const { path, stored, text = "" } of files.filter((each) => /\.md$/i.test(each.path))) {
    let fence: string | undefined;
    for (const [index, line] of text.split("\n").entries()) {
      const mark = /^\s*(`{3,}|~{3,})/.exec(line)?.[1];
      if (mark && (!fence || mark.startsWith(fence))) fence = fence ? undefined : mark;
      for (const found of fence || mark ? [] : line.replace(/`[^`]*`/g, "").matchAll(LINK)) {
        const target = (found[1] ?? found[2] ?? found[3] ?? "").replace(/[#?].*/, "");
        if (/^([a-z][a-z\d+.-]*:|\/\/|$)/i.test(target)) continue;
        const wanted = decoded(target).normalize();
        // The format has paths start at the skill's own folder, and Markdown at the file's.
        const places = [posix.join(posix.dirname(path), wanted), posix.join(".", wanted)];
        if (!places.some((place) => exists(place.replace(/\/$/, ""))))
          yield {
            message: `It links to ${target}, which is not among the skill's files.`,
            file: stored,
            line: index + 1,
          };
      }
    }
  }
}

function* warningsOf(skill: Skill): Generator<SkillFault> {
  const { stored = "", text = "" } = skill.files.find(({ path }) => path === SKILL_FILE) ?? {};
  if (text.split("\n").length > ADVISED_LINES)
    yield {
      message: `It has more than ${ADVISED_LINES} lines, all of which the model must read. Move details to other files, and link to them.`,
      file: stored,
      line: 1,
    };
  let shown = 0;
  for (const fault of brokenLinks(skill)) {
    if (++shown > MOST_LINKS_SHOWN) return;
    yield fault;
  }
}

export function skillProblems(definition: Definition): Problem[] {
  return readSkills(definition).flatMap((skill, index) => {
    const problem = (severity: Problem["severity"], { message, file, line }: SkillFault): Problem =>
      own(definition.files, file) === undefined
        ? { severity, message, path: pointer("skills", index) }
        : {
            severity,
            message: `${file}:${line}: ${message}`,
            path: pointer("files", file),
            location: { file, line, column: 1 },
          };
    const clash = definition.resources?.findIndex(({ uri }) => uri?.startsWith(`skill://${skill.name}/`)) ?? -1;
    const message = `The addresses that begin with skill://${skill.name}/ are those of the skill.`;
    return [
      ...skill.faults.map((fault) => problem("error", fault)),
      ...(clash === -1 ? [] : [{ severity: "error" as const, path: pointer("resources", clash, "uri"), message }]),
      ...Array.from(warningsOf(skill), (fault) => problem("warning", fault)),
    ];
  });
}
