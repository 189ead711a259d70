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
