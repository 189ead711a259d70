// Slack and Mattermost both act on markup and on mentions, and each in its own way. So a message holds no free text of
// anyone's: only names, which are letters, digits, dots, hyphens and underscores, and which go in code marks.

import type { Mark } from "@/lib/auth/audit";
import type { Trouble } from "./verdict";

const MOST_TOOLS = 10;

const code = (name: string): string => `\`${name.replace(/[^\w.-]/g, "?")}\``;

function lasting(ms: number): string {
  const minutes = Math.round(ms / 60_000);
  if (minutes < 120) return minutes === 0 ? "under a minute" : `${minutes} min`;
  return minutes < 48 * 60 ? `${Math.round(minutes / 60)} hours` : `${Math.round(minutes / 1_440)} days`;
}

function limited(lines: string[]): string[] {
  const more = lines.length - MOST_TOOLS;
  return more > 0 ? [...lines.slice(0, MOST_TOOLS), `And ${more} more.`] : lines;
}

interface Place {
  server: string;
  /** The address of its Calls. */
  calls: string;
}

export function failingText(
  { server, calls }: Place,
  troubles: [tool: string, Trouble][],
  mark: Mark | undefined,
): string {
  const lines = troubles.map(([tool, { failed, of, outcome, upstreamStatus }]) => {
    const status = upstreamStatus ? `, and the API answered ${upstreamStatus}` : "";
    return `${code(tool)} failed ${failed} of its last ${of} calls. The commonest outcome is ${code(outcome)}${status}.`;
  });
  const [subject = "", ...words] = mark?.what.split(" ") ?? [];
  const change =
    mark && `The last change: ${code(subject)} ${words.join(" ")} ${lasting(Date.now() - Date.parse(mark.at))} ago.`;
  const item = troubles.length === 1 ? `&item=${encodeURIComponent(troubles[0]?.[0] ?? "")}` : "";
  return [
    `The server ${code(server)} is failing.`,
    ...limited(lines),
    change,
    `${calls}?endpoint=live&outcome=failed${item}`,
  ]
    .filter(Boolean)
    .join("\n");
}

export function recoveredText(
  { server, calls }: Place,
  ended: { tool: string; since: Date; isGone: boolean }[],
  stillFailing: string[],
): string {
  const lines = ended.map(({ tool, since, isGone }) =>
    isGone
      ? `${code(tool)} is no longer served.`
      : `${code(tool)} works again, after ${lasting(Date.now() - since.getTime())}.`,
  );
  return [
    `On the server ${code(server)}, an outage has ended.`,
    ...limited([...lines, ...stillFailing.map((tool) => `${code(tool)} is still failing.`)]),
    `${calls}?endpoint=live`,
  ].join("\n");
}

export const testText = ({ server, calls }: Place): string =>
  `This is a test. A message comes here when a live tool of ${code(server)} starts failing, and when it recovers.\n${calls}`;
