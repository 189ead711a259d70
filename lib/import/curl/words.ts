import { InputError } from "@/runtime/definition/text";

/** A shell variable stays in a word as its name between these two private-use characters. */
export const VARIABLE = /\uE000(\w+)\uE001/g;

const markVariables = (text: string): string =>
  text.replace(/\$\{([A-Za-z_]\w*)\}|\$([A-Za-z_]\w*)/g, "\uE000$1$2\uE001");

const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t" };

function unescapeAnsi(text: string): string {
  return text.replace(
    /\\(?:x([\da-f]{1,2})|u([\da-f]{4})|([0-7]{1,3})|([\s\S]))/gi,
    (_all, hex, unit, octal, letter) =>
      letter === undefined
        ? String.fromCharCode(Number.parseInt(hex ?? unit ?? octal, octal ? 8 : 16))
        : (ESCAPES[letter] ?? letter),
  );
}

function doubleQuoted(text: string): string {
  // The odd pieces are escapes, whose $ is not a variable.
  return text
    .split(/\\([$`"\\\n])/)
    .map((piece, index) => (index % 2 === 0 ? markVariables(piece) : piece.replace("\n", "")))
    .join("");
}

const BASH =
  /\$'((?:[^'\\]|\\[\s\S])*)'|'([^']*)'|"((?:[^"\\]|\\[\s\S])*)"|\\[ \t]*\n|\\([\s\S])|(\s+)|((?:[^\s'"\\$]|\$(?!'))+)|(['"\\$])/g;

function bashWords(command: string): string[] {
  const words: string[] = [];
  let word: string | undefined;
  for (const [, ansi, single, double, escaped, space, bare, stray] of `${command} `.matchAll(BASH)) {
    if (stray) throw new InputError("A quote in the command is never closed. Paste the whole command.");
    // What follows a pipe or a redirection is another program's.
    if (word === undefined && bare !== undefined && /^(\||>|;|&&|2>)/.test(bare)) break;
    const piece =
      ansi !== undefined
        ? unescapeAnsi(ansi)
        : double !== undefined
          ? doubleQuoted(double)
          : (single ?? escaped ?? (bare && markVariables(bare)));
    if (piece !== undefined) word = (word ?? "") + piece;
    else if (space && word !== undefined) {
      words.push(word);
      word = undefined;
    }
  }
  return words;
}

/** cmd takes its carets out first, and then the program reads the quotes and backslashes. */
function cmdWords(command: string): string[] {
  const plain = command
    .replace(/\^\n\n/g, "\uE002")
    .replace(/\^\n|\^([\s\S])/g, "$1")
    .replaceAll("\uE002", "\n");
  const words = plain.match(/(?:"(?:[^"\\]|\\[\s\S]|"")*"|[^\s"])+/g) ?? [];
  return words.map((word) => word.replace(/\\(["\\])|(?<=.)"(")(?=.)|"/gs, "$1$2"));
}

/** Splits a pasted command as bash would, or as Windows' cmd would if it is written for that. Nothing is run. */
export function splitWords(pasted: string): string[] {
  const command = pasted
    .replace(/\r\n?/g, "\n")
    .replace(/^\s*```\w*\n|\n```\s*$/g, "")
    .replace(/^\s*(#.*\n\s*)*([$>%]\s+)?/, "")
    .replaceAll("\u00A0", " ");
  if (/(^|\s)(["“‘]?[–—]\w|[“‘])/.test(command.replace(/'[^']*'|"[^"]*"/g, ""))) {
    throw new InputError(
      "The command has curly quotes or long dashes, as word processors make. Type plain ones instead.",
    );
  }
  // Older browsers leave the quotes plain for cmd, and put carets inside them.
  const hasCarets = /^\S+\s+(-\S+\s+)*"[^"]*\^[&%[\]{}]/.test(command) || /"[^"]*\^%\^[\da-f]{2}/i.test(command);
  return hasCarets || /\s\^\n|^\S+\s+(-\S+\s+)*\^"/.test(command) ? cmdWords(command) : bashWords(command);
}
