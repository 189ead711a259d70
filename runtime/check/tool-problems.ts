// What paging, fixed inputs and a sign-in can get wrong between a handler and the rest of its item.

import { argumentSchema, propertiesOf } from "../definition/arguments";
import { own, pointer } from "../definition/json";
import { CURSOR, pagingInputs, pagingOf } from "../definition/listed-schemas";
import { outerCode } from "../definition/sql";
import type { Definition, Item, Tool } from "../definition/types";
import { yieldsToSignIn } from "../handlers/http/request";
import { signInHeader } from "../handlers/http/sign-in";
import type { Problem } from "./problem";

function* pagingProblems(item: Item): Generator<Problem> {
  const { handler } = item;
  if ("uri" in item || "uriTemplate" in item) {
    yield {
      severity: "error",
      path: "/handler/paging",
      message: "Only a tool can be paged, since a resource takes no cursor.",
    };
  } else if (own(propertiesOf(argumentSchema(item)), CURSOR) !== undefined && !pagingInputs(item).includes(CURSOR)) {
    const message = `Paging adds the input ${CURSOR}, and this tool has one of that name. Rename yours.`;
    yield { severity: "error", path: "/handler/paging", message };
  }
  if (handler.type === "sql" && !/\border\s+by\b/i.test(outerCode(handler.query ?? ""))) {
    const message = "Without ORDER BY, a row may come on two pages or on none.";
    yield { severity: "warning", path: "/handler/query", message };
  }
}

export function* toolProblems(item: Item, { apis }: Definition): Generator<Problem> {
  if (pagingOf(item)) yield* pagingProblems(item);
  for (const [name, value] of Object.entries((item as Tool).fixed ?? {})) {
    if (/(?<!\\)\{\{[\s&{#^]*args\b/.test(JSON.stringify(value)))
      yield {
        severity: "error",
        path: pointer("fixed", name),
        message: `${name} is fixed, so it cannot use another input.`,
      };
  }
  const { handler } = item;
  if (handler.type !== "http") return;
  const signedIn = signInHeader(own(apis, handler.api ?? "")?.auth);
  for (const [name, template] of Object.entries(handler.headers ?? {})) {
    if (name.toLowerCase() !== signedIn || !yieldsToSignIn(name, template)) continue;
    const message = `The API's sign-in sets ${name}, so this input's value is not sent.`;
    yield { severity: "warning", path: pointer("handler", "headers", name), message };
  }
}
