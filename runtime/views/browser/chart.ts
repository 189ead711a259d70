import { type Fields, fieldOf, guessAxes, numberIn, rowsIn } from "../../definition/rows-in";
import type { ChartView } from "../../definition/views";
import { onResult } from "./bridge";
import { addStyles, asText, element, root, settingsAs, shape } from "./elements";
import { ticksFor } from "./ticks";

const [HEIGHT, TOP, BOTTOM, RIGHT] = [240, 8, 24, 8];
const MOST_POINTS = 1_000;
/** About the width of one character of a label. */
const CHARACTER = 6.5;
/** These can be told apart with the common kinds of colour blindness, on light and on dark. */
const COLOURS = ["#5b6cf0", "#e08a00", "#12a184", "#d6569b", "#3fa7dc", "#c9502c", "#8e7cc3", "#8a8f98"];

const settings = settingsAs<ChartView>();
const compact = new Intl.NumberFormat(undefined, { notation: "compact", maximumSignificantDigits: 4 });
let value: unknown;

addStyles(`svg{display:block}text{fill:var(--muted);font-size:11px}.spot{fill:transparent}.spot:hover{fill:var(--text);fill-opacity:.07}
.legend{display:flex;flex-wrap:wrap;gap:2px 14px;margin:0 0 6px;padding:0;list-style:none;color:var(--muted)}
.legend i{display:inline-block;width:9px;height:9px;margin-right:5px;border-radius:2px}`);

const shortened = (text: string, most: number): string =>
  text.length > most ? `${text.slice(0, Math.max(1, most - 1))}…` : text;

function plot(rows: Fields[], x: string, series: string[]): SVGElement {
  const values = series.map((field) => rows.map((row) => numberIn(fieldOf(row, field))));
  const labels = rows.map((row) => asText(fieldOf(row, x)));
  const ticks = ticksFor(values.flat().filter((each) => each !== undefined));
  const [low, high] = [ticks[0] as number, ticks.at(-1) as number];
  const width = Math.max(200, root.clientWidth);
  const left = 10 + CHARACTER * Math.max(...ticks.map((tick) => compact.format(tick).length));
  const slot = (width - left - RIGHT) / rows.length;
  const middle = (index: number): number => left + slot * (index + 0.5);
  const yOf = (amount: number): number => TOP + (HEIGHT - TOP - BOTTOM) * (1 - (amount - low) / (high - low));

  const grid = ticks.flatMap((tick) => [
    shape("line", {
      x1: left,
      x2: width - RIGHT,
      y1: yOf(tick),
      y2: yOf(tick),
      stroke: tick === 0 ? "var(--muted)" : "var(--line)",
    }),
    shape("text", { x: left - 6, y: yOf(tick) + 4, "text-anchor": "end" }, compact.format(tick)),
  ]);
  // A few labels are all shown, cut to fit. Of many, only some are.
  const longest = Math.min(12, Math.max(...labels.map(({ length }) => length)));
  const every = slot >= 5 * CHARACTER ? 1 : Math.ceil(((longest + 1) * CHARACTER) / slot);
  const across = labels.flatMap((label, index) =>
    index % every === 0
      ? [
          shape(
            "text",
            { x: middle(index), y: HEIGHT - 6, "text-anchor": "middle" },
            shortened(label, Math.floor((slot * every) / CHARACTER)),
          ),
        ]
      : [],
  );

  const bars = (amounts: (number | undefined)[], place: number): SVGElement[] => {
    const wide = Math.min(48, (slot * 0.75) / series.length);
    return amounts.flatMap((amount, index) => {
      if (amount === undefined) return [];
      const box = { x: middle(index) + wide * (place - series.length / 2), y: yOf(Math.max(0, amount)), width: wide };
      return [
        shape("rect", { ...box, class: "bar", height: Math.abs(yOf(amount) - yOf(0)), fill: COLOURS[place] as string }),
      ];
    });
  };
  // A missing value leaves a gap, and is not drawn as zero.
  const line = (amounts: (number | undefined)[], place: number): SVGElement[] => {
    const d = amounts.map((amount, index) =>
      amount === undefined ? "" : `${amounts[index - 1] === undefined ? "M" : "L"}${middle(index)} ${yOf(amount)}h0`,
    );
    const stroke = {
      stroke: COLOURS[place] as string,
      "stroke-width": 2.5,
      "stroke-linecap": "round",
      "stroke-linejoin": "round",
    };
    return [shape("path", { ...stroke, d: d.join(""), class: "line", fill: "none" })];
  };
  const spots = labels.map((label, index) => {
    const said = [
      label,
      ...series.map((field, place) => `${field}: ${values[place]?.[index]?.toLocaleString() ?? "none"}`),
    ];
    const box = { x: left + slot * index, y: TOP, width: slot, height: HEIGHT - TOP - BOTTOM };
    return shape("rect", { ...box, class: "spot" }, shape("title", {}, said.join("\n")));
  });
  const name = { role: "img", "aria-label": `${series.join(", ")} by ${x}` };
  return shape(
    "svg",
    { ...name, width, height: HEIGHT },
    ...grid,
    ...across,
    ...values.flatMap(settings.kind === "line" ? line : bars),
    ...spots,
  );
}

function draw(): void {
  const note = (text: string): HTMLElement => element("p", { class: "note" }, text);
  const all = rowsIn(value, settings.rows);
  if (!all?.length)
    return root.replaceChildren(note(all ? "There is nothing to chart." : asText(value).slice(0, 5_000)));
  const [rows, guess] = [all.slice(0, MOST_POINTS), guessAxes(all)];
  const x = settings.x ?? guess.x ?? "";
  const series = settings.y?.length ? settings.y : guess.y.filter((field) => field !== x);
  if (!series.some((field) => rows.some((row) => numberIn(fieldOf(row, field)) !== undefined)))
    return root.replaceChildren(
      note(`The result has no numbers${series.length > 0 ? ` in ${series.join(", ")}` : ""} to chart.`),
    );
  const legend = series.map((field, place) =>
    element("li", {}, element("i", { style: `background:${COLOURS[place]}` }), field),
  );
  const isCut = all.length > rows.length || fieldOf(value, "nextCursor") || fieldOf(value, "truncated") === true;
  root.replaceChildren(
    element("ul", { class: "legend" }, ...legend),
    plot(rows, x, series),
    note(isCut ? `This shows only the first ${rows.length} rows.` : ""),
  );
}

onResult(({ result }) => {
  value = result;
  draw();
});
addEventListener("resize", () => value !== undefined && draw());
