import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

function licenceIn(dir: string): string[] {
  return readdirSync(dir, { withFileTypes: true })
    .filter((entry) => entry.isFile() && /^(licen[cs]e|copying|notice)/i.test(entry.name))
    .map(({ name }) => readFileSync(join(dir, name), "utf8").trim());
}

const indented = (texts: string[]): string => texts.join("\n\n").replace(/^(?=.)/gm, "    ");

/** A Markdown section for each npm package that has a file among `bundled`. */
export function packageNotices(root: string, bundled: string[]): string[] {
  const dirs = new Set(bundled.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  return [...dirs].map((dir) => {
    const { name, version, license = "not stated" } = JSON.parse(readFileSync(join(root, dir, "package.json"), "utf8"));
    return `## ${name} ${version}\n\nLicence: ${license}\n\n${indented(licenceIn(join(root, dir)))}`.trim();
  });
}

export function runtimeNotice(root: string): string {
  return `## The Mortise runtime\n\n${indented(licenceIn(join(root, "runtime")))}`;
}

export function noticesFile(sections: string[]): string {
  return `# Notices\n\nThe files in dist/ include the software below.\n\n${[...new Set(sections)].sort().join("\n\n")}\n`;
}
