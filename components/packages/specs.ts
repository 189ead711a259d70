export interface Spec {
  name: string;
  range?: string;
}

/** The packages in what was typed. People paste the command from a README, with its flags, quotes and several names. */
export function readSpecs(typed: string): Spec[] {
  const words = typed
    .trim()
    .replace(/^(\$\s*)?(npm|pnpm|yarn|bun)\s+(install|i|add)(\s+|$)/, "")
    .replace(/["']/g, "")
    .split(/[\s,]+/)
    .filter((word) => word !== "" && !/^--?[a-z]/i.test(word));
  const specs: Spec[] = [];
  for (const word of words) {
    const last = specs.at(-1);
    // A range can have spaces in it, as >=1 <2 has.
    if (last?.range !== undefined && (/^[<>=|^~-]/.test(word) || /[<>=|^~-]$/.test(last.range)))
      last.range += ` ${word}`;
    else {
      const [, name = "", range] = /^(@?[^@]*)(?:@(.+)?)?$/s.exec(word) ?? [];
      specs.push({ name, range });
    }
  }
  return specs;
}

export const specText = ({ name, range }: Spec): string => (range === undefined ? name : `${name}@${range}`);
