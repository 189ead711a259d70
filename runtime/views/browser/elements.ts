// Everything is made with these, so no value of a result is ever read as markup.

type Child = Node | string;

function filled<Made extends Element>(
  made: Made,
  attributes: Record<string, string | number>,
  children: Child[],
): Made {
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

export const element = (
  tag: string,
  attributes: Record<string, string | number> = {},
  ...children: Child[]
): HTMLElement => filled(document.createElement(tag), attributes, children);

export const shape = (
  tag: string,
  attributes: Record<string, string | number> = {},
  ...children: Child[]
): SVGElement => filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export function button(label: string, onClick: (pressed: HTMLButtonElement) => void): HTMLElement {
  const made = element("button", { type: "button" }, label) as HTMLButtonElement;
  made.addEventListener("click", () => onClick(made));
  return made;
}

export const root = document.getElementById("root") as HTMLElement;

export const addStyles = (css: string): void => document.head.append(element("style", {}, css));

export function asText(value: unknown): string {
  if (Array.isArray(value)) return value.map(asText).join(", ");
  return value === undefined || value === null ? "" : typeof value === "object" ? JSON.stringify(value) : String(value);
}

/** What the document was built with. `again` is the view's own tool, if that is safe to call. */
export const settingsAs = <Settings>(): Settings & { again?: string } =>
  (globalThis as unknown as { viewSettings: Settings & { again?: string } }).viewSettings;
