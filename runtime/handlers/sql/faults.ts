import type { Issue } from "../../definition/json";
import {
  allParameterNames,
  isCallers,
  limitsItself,
  outerCode,
  statementsOf,
  tokenizeEither,
} from "../../definition/sql";
import { callerFieldOf } from "../../definition/template";
import type { SqlHandler } from "../../definition/types";

const error = (field: string, message: string): Issue => ({ path: `/${field}`, message });

export function* sqlFaults({ query, queryFrom, write, paging, session = {} }: SqlHandler): Generator<Issue> {
  for (const name of Object.keys(session).filter((each) => !/^[A-Za-z_]\w*(\.[A-Za-z_]\w*)*$/.test(each)))
    yield error("session", `"${name}" cannot be the name of a setting. Write one such as app.email.`);
  for (const name of allParameterNames(query).filter((each) => isCallers(each) && !callerFieldOf(each)))
    yield error("query", `There is no :${name}. Write :caller.id, :caller.email or :caller.groups.`);
  if (
    paging &&
    (write ||
      queryFrom !== undefined ||
      /^\s*(insert|update|delete|merge|replace|call)\b/i.test(outerCode(query ?? "")))
  )
    yield error("paging", "Only a query of your own that changes nothing can be paged.");
  else if (paging && limitsItself(query ?? ""))
    yield error("paging", "Paging adds LIMIT and OFFSET to the end of the query, so take the query's own out.");
  if (queryFrom !== undefined) {
    if (query !== undefined) yield error("queryFrom", 'Give either "query" or "queryFrom".');
    if (write)
      yield error("write", "A statement that the model writes is read-only, so queryFrom cannot go with write.");
    return;
  }
  // Any other {{ may begin one of PostgreSQL's array literals, as in '{{1,2},{3,4}}'.
  if (/\{\{[\s#^&{]*(@caller\.)?[a-z_][\w.-]*\s*\}\}/i.test(query ?? ""))
    yield error("query", "A query cannot hold {{…}}. Write :name, outside any quotes, and the value is bound safely.");
  if (
    tokenizeEither(query ?? "").some(
      ({ kind, text }) => kind === "code" && /(?<![\w$])\$\d|[=<>(,]\s*\?(?![|&])/.test(text),
    )
  )
    yield error("query", "Name each parameter, as in :id. $1 and ? are not bound to anything.");
  const { length } = statementsOf(tokenizeEither(query ?? ""));
  if (length !== 1)
    yield error("query", length === 0 ? "The query is empty." : `A handler runs one statement, and this is ${length}.`);
}
