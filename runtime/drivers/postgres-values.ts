import { Buffer } from "node:buffer";
import pg from "pg";
import { parseKeepingDigits } from "../definition/exact-json";

type Parse = (text: string) => unknown;

const asText: Parse = (text) => text;
const asInteger: Parse = (text) => (Number.isSafeInteger(Number(text)) ? Number(text) : text);
const asFloat: Parse = (text) => (Number.isFinite(Number(text)) ? Number(text) : text);

/** The ids of a type and of its array, from pg_type. Any other type stays as PostgreSQL writes it. */
const TYPES: [id: number, arrayId: number, parse: Parse][] = [
  [16, 1000, (text) => text === "t"],
  [17, 1001, (text) => Buffer.from(text.slice(2), "hex").toString("base64")],
  [19, 1003, asText], // name
  [20, 1016, asInteger],
  [21, 1005, asInteger],
  [23, 1007, asInteger],
  [25, 1009, asText],
  [114, 199, parseKeepingDigits],
  [700, 1021, asFloat],
  [701, 1022, asFloat],
  [1042, 1014, asText], // char
  [1043, 1015, asText], // varchar
  [1082, 1182, asText], // date
  [1114, 1115, asText], // timestamp
  [1184, 1185, asText], // timestamptz
  [1700, 1231, asText], // numeric
  [2950, 2951, asText], // uuid
  [3802, 3807, parseKeepingDigits],
];

const splitArray: Parse = pg.types.getTypeParser(1009 as never);

const eachMember = (value: unknown, parse: Parse): unknown =>
  Array.isArray(value)
    ? value.map((member) => eachMember(member, parse))
    : value === null
      ? null
      : parse(value as string);

const PARSERS = new Map(
  TYPES.flatMap(([id, arrayId, parse]): [number, Parse][] => [
    [id, parse],
    [arrayId, (text) => eachMember(splitArray(text), parse)],
  ]),
);

/** In place of pg's own parsers, which turn a date into a moment in the local time zone. */
export const types = { getTypeParser: (id: number): Parse => PARSERS.get(id) ?? asText } as pg.CustomTypesConfig;

const LIST_TYPES = `select t.oid, coalesce(nullif(e.typbasetype, 0), e.oid) as element
from pg_type t join pg_type e on e.oid = t.typelem
where t.oid = any($1) and t.typcategory = 'A' and t.typinput = 'array_in'::regproc and e.typdelim = ','`;

/** Reads the lists of any other type, such as an enum. Those types have other ids in each database, so it is asked. */
export class OtherLists {
  /** A type that is no list has null. */
  readonly #parsers = new Map<number, Parse | null>();

  /** Changes the rows in place. */
  async parse(client: pg.ClientBase, fields: pg.FieldDef[], rows: unknown[][]): Promise<void> {
    const others = fields.flatMap(({ dataTypeID: id }, index) => (PARSERS.has(id) ? [] : [{ id, index }]));
    const unknown = others.map(({ id }) => id).filter((id) => !this.#parsers.has(id));
    if (unknown.length > 0) {
      const { rows: lists } = await client.query(LIST_TYPES, [unknown]);
      for (const id of unknown) this.#parsers.set(id, null);
      for (const { oid, element } of lists) this.#parsers.set(oid, PARSERS.get(element) ?? asText);
    }
    for (const { id, index } of others) {
      const parse = this.#parsers.get(id);
      if (parse) for (const row of rows) row[index] &&= eachMember(splitArray(row[index] as string), parse);
    }
  }
}
