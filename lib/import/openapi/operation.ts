import type { JsonObject } from "@/runtime/definition/json";
import type { HttpHandler, JsonSchema } from "@/runtime/definition/types";
import { Inputs } from "./inputs";
import { addParameters } from "./parameters";
import { addBody } from "./request-body";
import type { Conversion, Detail } from "./schemas";
import { Styles } from "./styles";
import { literal } from "./values";

export interface Operation {
  method: string;
  path: string;
  /** With the path item's parameters before its own. */
  fields: JsonObject;
}

/** What one attempt at an operation builds up. */
export interface Gathering {
  inputs: Inputs;
  styles: Styles;
  conversion: Conversion;
  /** The parameters that the sign-in fills, such as "header x-api-key". */
  signedIn: string[];
}

const MOST_SCHEMA_BYTES = 20_000;

const detail = (depth: number, words: number): Detail => ({ depth, words });
const FULL = detail(8, 400);

/** What is kept of the required parts and of the optional ones, in each attempt until the schema is small enough. */
const ATTEMPTS: Pick<Conversion, "required" | "optional">[] = [
  ...[
    FULL,
    detail(4, 300),
    detail(3, 200),
    detail(2, 200),
    detail(1, 120),
    detail(0, 120),
    detail(0, 40),
    detail(0, 0),
  ].map((optional) => ({ required: FULL, optional })),
  ...[detail(4, 120), detail(2, 120), detail(1, 120), detail(0, 0)].map((required) => ({
    required,
    optional: detail(0, 0),
  })),
];

/** An operation's inputs, and the request that sends each to its own place under its own name. */
export function convertOperation(
  document: JsonObject,
  operation: Operation,
  signedIn: string[],
): { inputSchema: JsonSchema; handler: HttpHandler; warnings: string[] } {
  for (let attempt = 0; ; attempt++) {
    const warnings = new Set<string>();
    const isLast = attempt === ATTEMPTS.length - 1;
    const conversion: Conversion = {
      document,
      ...(ATTEMPTS[attempt] as (typeof ATTEMPTS)[number]),
      budget: isLast ? 100_000 : 1_500,
      warn: (message) => warnings.add(message),
    };
    const gathering = { inputs: new Inputs(), styles: new Styles(), conversion, signedIn };
    const { headers, ...parameters } = addParameters(operation, gathering);
    const { type, ...body } = addBody(operation, gathering);
    const inputSchema = gathering.inputs.schema();
    const fits = conversion.budget >= 0 && Buffer.byteLength(JSON.stringify(inputSchema)) <= MOST_SCHEMA_BYTES;
    if (!fits && !isLast) continue;
    if (!fits) warnings.add("It has so many inputs that its schema is larger than 20 KB.");
    if (conversion.optional.words < 120)
      warnings.add("The descriptions of optional inputs are cut, to keep the schema small.");
    const handler: HttpHandler = {
      ...{ type: "http", method: operation.method, ...parameters },
      headers: type ? { ...headers, "Content-Type": literal(type) } : headers,
      ...body,
      ...gathering.styles.fields(),
    };
    return { inputSchema, handler, warnings: [...warnings] };
  }
}
