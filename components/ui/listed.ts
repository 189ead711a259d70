/** "a, b, and c". Past `most` names, the last place says how many more there are. */
export function listed(names: string[], most = names.length): string {
  const shown = names.length > most ? [...names.slice(0, most - 1), `${names.length - most + 1} more`] : names;
  return new Intl.ListFormat("en").format(shown);
}
