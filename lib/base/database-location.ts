/** A database's location is a `postgres://` URL, or else the path of a SQLite file. */
export const isPostgres = (location: string): boolean => /^postgres(ql)?:\/\//.test(location);

/** With no password, for messages. */
export function shownLocation(location: string): string {
  if (!isPostgres(location)) return location;
  const { protocol, host, pathname } = new URL(location);
  return `${protocol}//${host}${pathname}`;
}
