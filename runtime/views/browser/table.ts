import { type Fields, fieldOf, fieldsIn, numberIn, rowsIn } from "../../definition/rows-in";
import type { TableView } from "../../definition/views";
import { host, onResult, type Props, say, showError } from "./bridge";
import { addStyles, asText, button, element, root, settingsAs } from "./elements";

type Column = NonNullable<TableView["columns"]>[number];
type Action = NonNullable<TableView["actions"]>[number];

const [ROWS_AT_ONCE, GUESSED_COLUMNS, LONGEST_CELL] = [200, 12, 500];

const settings = settingsAs<TableView>();
const collator = new Intl.Collator(undefined, { numeric: true });
let given: Props | undefined;
let rows: Fields[] = [];
let nextCursor: unknown;
let isCut = false;
let shown = ROWS_AT_ONCE;
let order: { field: string; sign: number } | undefined;

addStyles(`.rows{max-height:420px;overflow:auto}table{width:100%;border-collapse:collapse}
th,td{padding:5px 8px;text-align:left;vertical-align:top;border-bottom:1px solid var(--line)}
td{max-width:26em;overflow-wrap:break-word}.number{text-align:right;font-variant-numeric:tabular-nums}
th button{border:0;padding:0;font-weight:600;color:var(--muted);white-space:nowrap}
[aria-sort=ascending] button::after{content:" ↑"}[aria-sort=descending] button::after{content:" ↓"}
.actions{white-space:nowrap;text-align:right}.actions button+button{margin-left:4px}
footer{display:flex;gap:8px;align-items:center;justify-content:space-between;padding-top:8px;color:var(--muted)}#note{padding-bottom:8px}`);

/** Only a web address becomes a link, and a row's values cannot choose the host of one that the author wrote. */
function linkOf(row: Fields, link: string): string | undefined {
  const address = /^https?:\/\//i.test(link)
    ? link.replace(/\{([^{}]+)\}/g, (_all, field) => encodeURIComponent(asText(fieldOf(row, field))))
    : asText(fieldOf(row, link));
  return /^https?:\/\/./i.test(address) ? address : undefined;
}

function cell(row: Fields, { field, link }: Column, isNumeric: boolean): HTMLElement {
  const whole = asText(fieldOf(row, field));
  const text = whole.length > LONGEST_CELL ? `${whole.slice(0, LONGEST_CELL)}…` : whole;
  const href = link && linkOf(row, link);
  const content = href ? element("a", { href }, text) : text;
  // A view's frame cannot open a page, so its host is asked to.
  if (typeof content !== "string")
    content.addEventListener("click", (event) => {
      event.preventDefault();
      host.openLink(href as string);
    });
  return element("td", isNumeric ? { class: "number" } : {}, content);
}

/** Empty values come last in either direction. */
function sorted(): Fields[] {
  if (!order) return rows;
  const { field, sign } = order;
  return rows.toSorted((first, second) => {
    const [a, b] = [fieldOf(first, field), fieldOf(second, field)];
    const [x, y] = [numberIn(a), numberIn(b)];
    if (asText(a) === "" || asText(b) === "") return Number(asText(a) === "") - Number(asText(b) === "");
    return sign * (x !== undefined && y !== undefined ? x - y : collator.compare(asText(a), asText(b)));
  });
}

async function whileBusy(pressed: HTMLButtonElement, work: () => Promise<void>): Promise<void> {
  pressed.disabled = true;
  await work().catch(showError);
  pressed.disabled = false;
}

async function act({ label, tool, arguments: fields = {} }: Action, row: Fields): Promise<void> {
  const args = Object.entries(fields).map(([input, field]) => [input, fieldOf(row, field) ?? undefined]);
  const value = await host.callTool(tool, Object.fromEntries(args));
  say(
    typeof value === "string" && value ? value.slice(0, 2_000) : `${label}: ${asText(value).slice(0, 300) || "done"}`,
  );
  // The rows may have changed. A host that refuses this call leaves them as they were.
  if (settings.again) await host.callTool(settings.again, given?.args).then(take, () => {});
}

async function more(): Promise<void> {
  shown += ROWS_AT_ONCE;
  if (shown - ROWS_AT_ONCE < rows.length) return draw();
  take(await host.callTool(settings.again as string, { ...given?.args, cursor: nextCursor }), rows);
}

function heading({ field, label }: Column, isNumeric: boolean): HTMLElement {
  const sort = (): void => {
    order = { field, sign: order?.field === field ? -order.sign : 1 };
    draw();
    root.querySelector<HTMLElement>("[aria-sort] button")?.focus();
  };
  const direction = order?.field === field && { "aria-sort": order.sign > 0 ? "ascending" : "descending" };
  return element(
    "th",
    { scope: "col", ...direction, ...(isNumeric && { class: "number" }) },
    button(label || field, sort),
  );
}

function draw(): void {
  if (rows.length === 0) return root.replaceChildren(element("p", { class: "note" }, "There are no rows."));
  const guessed = (): Column[] =>
    fieldsIn(rows)
      .slice(0, GUESSED_COLUMNS)
      .map((field) => ({ field }));
  const [columns, { actions = [] }] = [settings.columns?.length ? settings.columns : guessed(), settings];
  const numeric = columns.map(({ field }) => rows.every((row) => numberIn(fieldOf(row, field) ?? 0) !== undefined));
  const buttons = (row: Fields): HTMLElement[] =>
    actions.map((action) => button(action.label, (pressed) => whileBusy(pressed, () => act(action, row))));
  const last = (tag: string, content: (HTMLElement | string)[]): HTMLElement[] =>
    actions.length > 0 ? [element(tag, { class: "actions" }, ...content)] : [];
  const line = (row: Fields): HTMLElement =>
    element(
      "tr",
      {},
      ...columns.map((column, index) => cell(row, column, numeric[index] === true)),
      ...last("td", buttons(row)),
    );
  const head = element(
    "tr",
    {},
    ...columns.map((column, index) => heading(column, numeric[index] === true)),
    ...last("td", []),
  );
  const table = element(
    "table",
    {},
    element("thead", {}, head),
    element("tbody", {}, ...sorted().slice(0, shown).map(line)),
  );
  const count = `${shown < rows.length ? `${shown} of ` : ""}${rows.length} ${rows.length === 1 ? "row" : "rows"}`;
  const hasMore = shown < rows.length || (nextCursor && settings.again);
  const footer = [
    `${count}${isCut ? ", and there are more" : ""}`,
    hasMore ? button("Show more", (pressed) => whileBusy(pressed, more)) : "",
  ];
  const { scrollTop = 0, scrollLeft = 0 } = root.querySelector(".rows") ?? {};
  root.replaceChildren(element("div", { class: "rows", tabindex: 0 }, table), element("footer", {}, ...footer));
  root.querySelector(".rows")?.scrollTo(scrollLeft, scrollTop);
}

function take(value: unknown, earlier: Fields[] = []): void {
  const found = rowsIn(value, settings.rows);
  if (!found) return root.replaceChildren(element("p", { class: "note" }, asText(value).slice(0, 5_000)));
  rows = [...earlier, ...found];
  nextCursor = fieldOf(value, "nextCursor");
  isCut = Boolean(nextCursor) || fieldOf(value, "truncated") === true;
  draw();
}

onResult((props) => {
  const isNew = props.result !== given?.result;
  given = props;
  if (isNew) take(props.result);
});
