import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

function licenceIn(dir: string): string[] {
  return readdirSync(dir, { withFileTypes: true })
    .filter((entry) => entry.isFile() && /^(licen[cs]e|copying|notice)/i.test(entry.name))
    .map(({ name }) => readFileSync(join(dir, name), "utf8").trim());
}

const indented = (texts: string[]): string => texts.join("\n\n").replace(/^(?=.)/gm, "    ");

/** The licences of the runtime and of each npm package that has a file among `bundled`, as Markdown. */
export function notices(root: string, bundled: string[]): string {
  const dirs = new Set(bundled.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  const sections = [...dirs].map((dir) => {
    const { name, version, license = "not stated" } = JSON.parse(readFileSync(join(root, dir, "package.json"), "utf8"));
    return `## ${name} ${version}\n\nLicence: ${license}\n\n${indented(licenceIn(join(root, dir)))}`.trim();
  });
  const runtime = `## The Mortise runtime\n\n${indented(licenceIn(join(root, "runtime")))}`;
  return `# Notices\n\nThe files in dist/ include the software below.\n\n${[runtime, ...new Set(sections.sort())].join("\n\n")}\n`;
}
