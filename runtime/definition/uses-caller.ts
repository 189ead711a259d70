import { type Definition, servedItems, type Tool } from "./types";

/** Whether a call may use the caller in a template or a query. A wrong yes is harmless. `code` is the server's source or bundle. */
export function mayUseCaller(definition: Definition, code: string): boolean {
  const parts = servedItems(definition).flatMap(({ item }) => {
    const { handler, fixed, confirm } = item as Tool;
    return item.handler.type === "blob" ? [] : [handler, fixed, confirm];
  });
  return (
    /[@:]caller\.|"session":/.test(JSON.stringify([definition.apis, parts])) ||
    ["requireCaller", ":caller."].some((mark) => code.includes(mark)) ||
    (code.includes(".sql(") && code.includes("session"))
  );
}
