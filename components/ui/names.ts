// A list of names in one field. A name that holds a comma, as a directory's does, goes in double quotes.

export const writeNames = (names: string[] | null | undefined): string =>
  (names ?? []).map((name) => (/[,"]/.test(name) ? `"${name.replaceAll('"', '""')}"` : name)).join(", ");

export function readNames(text: string): string[] {
  const names = Array.from(text.matchAll(/\s*(?:"((?:[^"]|"")*)"\s*|([^,]*))(?:,|$)/g), ([, quoted, plain = ""]) =>
    (quoted?.replaceAll('""', '"') ?? plain).trim(),
  );
  return [...new Set(names.filter(Boolean))];
}
