// Finds a value in a text that may have escaped it. The text is unescaped and then searched, so the time is linear.

/** Texts here hold one byte in each character. */
export const asBytes = (text: string): string => Buffer.from(text).toString("latin1");

/** The most bytes that one byte becomes under any of the escapings below. */
export const MOST_ESCAPED_BYTES = 12;

export type Span = [start: number, end: number];

type Escaping = [pattern: RegExp, read: (sequence: string) => string];

/** A text that was unescaped, with the place in the original of each character and of its end. */
interface View {
  text: string;
  places: number[] | undefined;
}

const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };

const IN_JSON: Escaping = [
  /\\u[dD][89abAB][\da-fA-F]{2}\\u[\da-fA-F]{4}|\\u[\da-fA-F]{4}|\\["\\/]/g,
  (sequence) => asBytes(JSON.parse(`"${sequence}"`)),
];
const IN_URL: Escaping = [/%[\da-f]{2}/gi, (sequence) => String.fromCharCode(Number.parseInt(sequence.slice(1), 16))];
const IN_FORM: Escaping = [/%[\da-f]{2}|\+/gi, (sequence) => (sequence === "+" ? " " : IN_URL[1](sequence))];
const IN_HTML: Escaping = [
  /&(#\d{1,6}|#x[\da-fA-F]{1,5}|amp|lt|gt|quot|apos);/g,
  (sequence) => ENTITIES[sequence.slice(1, -1)] ?? asBytes(String.fromCodePoint(Number(`0${sequence.slice(2, -1)}`))),
];

/** Each is tried on the text, and then each that may lie inside it. */
const LAYERS: [outer: Escaping, inner: Escaping[]][] = [
  [IN_JSON, [IN_JSON, IN_URL, IN_FORM, IN_HTML]],
  [IN_URL, [IN_URL]],
  [IN_FORM, []],
  [IN_HTML, []],
];

/** There is none if the text has no such escape. */
function unescaped({ text: source, places: before }: View, [pattern, read]: Escaping): View | undefined {
  const places: number[] = [];
  let done = 0;
  const keep = (end: number): void => {
    for (; done < end; done++) places.push(before?.[done] ?? done);
  };
  const text = source.replace(pattern, (sequence, ...rest) => {
    const plain = read(sequence);
    keep(rest.at(-2));
    for (const _ of plain) places.push(before?.[done] ?? done);
    done += sequence.length;
    return plain;
  });
  if (done === 0) return undefined;
  keep(source.length + 1);
  return { text, places };
}

function* viewsOf(plain: View): Generator<View | undefined> {
  for (const [outer, inner] of LAYERS) {
    const view = unescaped(plain, outer);
    yield view;
    if (view) for (const escaping of inner) yield unescaped(view, escaping);
  }
}

/** Makes a function that gives the places of `value`, which has one byte in each character, in a text. */
export function finderOf(value: string, fold: (text: string) => string): (text: string) => Span[] {
  const wanted = fold(value);
  // No escaping changes letters and digits, so most texts are ruled out by one search.
  const run = value.split(/[^A-Za-z0-9]/).reduce((longest, each) => (each.length > longest.length ? each : longest));
  return (text) => {
    const [plain, spans]: [View, Span[]] = [{ text, places: undefined }, []];
    if (!fold(text).includes(fold(run))) return spans;
    for (const view of [plain, ...(run === value ? [] : viewsOf(plain))]) {
      const folded = fold(view?.text ?? "");
      for (let at = folded.indexOf(wanted); at !== -1; at = folded.indexOf(wanted, at + wanted.length))
        spans.push([view?.places?.[at] ?? at, view?.places?.[at + wanted.length] ?? at + wanted.length]);
    }
    return spans;
  };
}
