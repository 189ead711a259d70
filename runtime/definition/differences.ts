import { isEmptyJson } from "./json";
import { type Part, partName, splitDefinition } from "./rows";
import type { Definition } from "./types";

export interface Difference {
  /** Such as "tool get_ticket". */
  subject: string;
  before: string | undefined;
  after: string | undefined;
}

function textOf(part: Part): string {
  if (part.kind === "files") return part.body.source;
  const body =
    part.kind === "head"
      ? Object.fromEntries(Object.entries(part.body).filter(([, value]) => !isEmptyJson(value)))
      : part.body;
  return `${JSON.stringify(body, null, 2)}\n`;
}

function texts(definition: Definition): Map<string, string> {
  const bySubject = new Map<string, string>();
  for (const part of splitDefinition(definition)) {
    const subject = part.kind === "head" ? "server details" : `${part.kind.slice(0, -1)} ${partName(part)}`;
    // Tests may share a name, and evals a prompt.
    bySubject.set(subject, (bySubject.get(subject) ?? "") + textOf(part));
  }
  return bySubject;
}

/** What would change if `next` replaced `current`, part by part. */
export function differences(current: Definition, next: Definition): Difference[] {
  const [before, after] = [texts(current), texts(next)];
  return [...new Set([...after.keys(), ...before.keys()])]
    .map((subject) => ({ subject, before: before.get(subject), after: after.get(subject) }))
    .filter((difference) => difference.before !== difference.after);
}
