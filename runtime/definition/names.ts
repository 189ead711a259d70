/** Each rule returns what is wrong with a name, or undefined. Forms and the validator share them. */
export type NameRule = (name: string) => string | undefined;

const rule =
  (pattern: RegExp, message: string): NameRule =>
  (name) =>
    pattern.test(name) ? undefined : message;

export const serverNameFault = rule(
  /^[a-z0-9][a-z0-9-]{0,39}$/,
  "Use 1 to 40 lowercase letters, digits and hyphens, starting with a letter or a digit.",
);

// A name is also a segment of the item's URL, where "." and ".." would vanish.
export const toolNameFault = rule(/^(?!\.+$)[\w.-]{1,128}$/, "Use 1 to 128 letters, digits, _, - and dots.");

export const labelFault = rule(/^(?!\.+$)(?=.*\S)[^\p{Cc}\p{Cs}]{1,128}$/u, "Use 1 to 128 characters on one line.");

/** A provider's names can be long, as a path or a directory's distinguished name is. */
export const groupNameFault = rule(
  /^(?=\S)[^\p{Cc}\p{Cs}]{1,512}(?<=\S)$/u,
  "A group's name has 1 to 512 characters on one line, and no space at either end.",
);

export const envNameFault = rule(
  /^(?!__proto__$)[A-Za-z_]\w{0,127}$/,
  "Use letters, digits and _, and do not start with a digit.",
);

/** A path must be able to become a real file under an export's src/, on any system. */
export const filePathFault: NameRule = (path) => {
  if (path.length > 200) return "A path can have 200 characters at most.";
  if (/[\\:*?"<>|\p{Cc}\p{Cs}]/u.test(path)) return 'Separate folders with /, and leave out \\ : * ? " < > |.';
  const segments = path.split("/");
  if (segments.some((segment) => segment === "" || segment === "." || segment === "..")) {
    return "Use a relative path such as tools/search.ts, with no . or .. in it.";
  }
  const reserved = segments.find((segment) =>
    /^(node_modules|__proto__|__MACOSX|\.git|\.DS_Store|\._.*)$/i.test(segment),
  );
  return reserved ? `The name ${reserved} is reserved.` : undefined;
};

/** `wanted`, or the first of wanted_2, wanted_3, … that is not taken. */
export function freeName(wanted: string, taken: readonly string[], joiner = "_"): string {
  let name = wanted;
  for (let number = 2; taken.includes(name); number++) name = `${wanted}${joiner}${number}`;
  return name;
}

/** The name of a variable that holds an input's value: accountId gives ACCOUNT_ID. */
export const variableFor = (input: string): string =>
  input
    .replace(/([a-z])([A-Z])/g, "$1_$2")
    .replace(/\W|^(?=\d)/g, "_")
    .toUpperCase();

/** The tool by which a host with no tasks extension asks about a task. */
export const CHECK_TOOL = "check_background_task";
