import type { NameRule } from "./names";
import type { Definition } from "./types";

export interface PackageIdentity {
  name: string;
  version: string;
}

const NAME = /^(?=.{1,214}$)(?!node_modules$)(@[a-z0-9][a-z0-9._-]*\/)?[a-z0-9][a-z0-9._-]*$/;
const NUMBER = "(0|[1-9]\\d{0,14})";
const LABELS = "[0-9A-Za-z-]+(\\.[0-9A-Za-z-]+)*";
const VERSION = new RegExp(`^(?=.{5,200}$)${NUMBER}\\.${NUMBER}\\.${NUMBER}(-${LABELS})?(\\+${LABELS})?$`);

export const packageNameFault: NameRule = (name) =>
  NAME.test(name)
    ? undefined
    : "A package name has lowercase letters, digits, hyphens and dots, and may start with @scope/.";

export const packageVersionFault: NameRule = (version) =>
  VERSION.test(version) ? undefined : "A package version looks like 1.0.0.";

/** A server's own version is free text, so it is used only if npm would take it. */
export function defaultIdentity({ name, version = "", package: chosen }: Definition): PackageIdentity {
  return { name: chosen?.name ?? `${name}-mcp`, version: VERSION.test(version) ? version : "0.1.0" };
}

export function commandName({ name }: PackageIdentity): string {
  return name.replace(/^@.*\//, "");
}

/** As `npm pack` names it, less the extension. */
export function archiveName({ name, version }: PackageIdentity): string {
  return `${name.replace("@", "").replace("/", "-")}-${version}`;
}

/** The package that an import names: date-fns for date-fns/locale. */
export function packageOf(specifier: string): string {
  return /^(@[^/]+\/)?[^/]*/.exec(specifier)?.[0] ?? specifier;
}

/** Looser than the rule for a new package, since old ones may have capitals. */
export function dependencyNameFault(name: string): string | undefined {
  return /^(@[a-z\d][\w.~-]*\/)?[a-z\d][\w.~-]{0,200}$/i.test(name)
    ? undefined
    : `"${name}" is not the name of an npm package.`;
}
