// How a table or a chart finds its rows. The forms and the views themselves both use it, so it imports nothing.

export type Fields = Record<string, unknown>;

const isFields = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** A member whose own name has a dot wins over a path. */
export function fieldOf(value: unknown, path: string): unknown {
  const member = (outer: unknown, key: string): unknown =>
    typeof outer === "object" && outer !== null && Object.hasOwn(outer, key) ? (outer as Fields)[key] : undefined;
  return member(value, path) ?? path.split(".").reduce(member, value);
}

/** The list of objects at `path` or, without one, the least deep that the value holds. An empty list will do if there is no other. */
export function rowsIn(value: unknown, path?: string): Fields[] | undefined {
  const isRows = (each: unknown): each is Fields[] => Array.isArray(each) && each.every(isFields);
  if (path) return [fieldOf(value, path), fieldOf(value, `result.${path}`)].find(isRows);
  const inside = (values: unknown[]): unknown[] => values.filter(isFields).flatMap(Object.values);
  const lists = [value, ...inside([value]), ...inside(inside([value]))].filter(isRows);
  return lists.find((list) => list.length > 0) ?? lists[0];
}

/** The fields of some rows that hold a plain value, or a list of those, up to one object deep. */
export function fieldsIn(rows: Fields[]): string[] {
  const isPlain = (value: unknown): boolean => ![value].flat().some(isFields);
  const pathsIn = (row: Fields): string[] =>
    Object.entries(row).flatMap(([key, value]) => {
      if (!isFields(value)) return isPlain(value) ? [key] : [];
      return Object.keys(value).flatMap((inner) => (isPlain(value[inner]) ? [`${key}.${inner}`] : []));
    });
  return [...new Set(rows.slice(0, 50).flatMap(pathsIn))];
}

/** Databases give exact decimals and long integers as text. */
export function numberIn(value: unknown): number | undefined {
  if (typeof value === "number") return value;
  return typeof value === "string" && /^-?\d+(\.\d+)?$/.test(value) ? Number(value) : undefined;
}

/** What a chart shows unless it is told: the first field that is no number across, and the numbers upward. */
export function guessAxes(rows: Fields[]): { x: string | undefined; y: string[] } {
  const fields = fieldsIn(rows);
  const numeric = fields.filter((field) => rows.some((row) => numberIn(fieldOf(row, field)) !== undefined));
  const x = fields.find((field) => !numeric.includes(field)) ?? fields[0];
  return { x, y: numeric.filter((field) => field !== x && !/(^|[._])id$/i.test(field)).slice(0, 4) };
}
