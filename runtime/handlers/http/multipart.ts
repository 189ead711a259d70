import { randomUUID } from "node:crypto";
import { own } from "../../definition/json";
import { type FieldRules, refuseClashes } from "./fields";
import { asFile } from "./files";
import { asItIs, asMediaType, isMediaType, styledPairs } from "./styles";
import { toPairs } from "./values";

type Part = [name: string, value: string | File, type?: string];

const quoted = (name: string): string => `"${name.replace(/["\r\n]/g, encodeURIComponent)}"`;

/** A form in which a text has a media type of its own. FormData can give one only to a file. */
export class TypedForm extends Blob {
  readonly parts: Part[];

  constructor(parts: Part[]) {
    const boundary = randomUUID();
    const pieces = parts.flatMap(([name, value, type]) => {
      const [file, partType] =
        typeof value === "string" ? ["", type] : [`; filename=${quoted(value.name)}`, value.type];
      const head = `Content-Disposition: form-data; name=${quoted(name)}${file}\r\n`;
      return [`--${boundary}\r\n${head}${partType ? `Content-Type: ${partType}\r\n` : ""}\r\n`, value, "\r\n"];
    });
    super([...pieces, `--${boundary}--\r\n`], { type: `multipart/form-data; boundary=${boundary}` });
    this.parts = parts;
  }
}

function partsOf(name: string, value: unknown, { styles, arrays }: FieldRules): Part[] {
  const style = own(styles, name);
  const files = [value].flat().map((each) => asFile(each, isMediaType(style) ? style : undefined));
  if (files.some(Boolean))
    return files.flatMap((file, index) => (file ? [[name, file]] : partsOf(name, [value].flat()[index], { styles })));
  if (!style) return toPairs({ [name]: value }, arrays);
  if (!isMediaType(style)) return styledPairs(name, value, style, asItIs);
  // As OpenAPI has it, each entry of a list is a part. A text is taken to be in the part's type already.
  const entries = [value].flat().filter((entry) => entry !== null);
  return entries.map((entry) => [name, typeof entry === "string" ? entry : asMediaType(entry, style), style]);
}

export function multipartBody(fields: object, rules: FieldRules): FormData | TypedForm {
  refuseClashes(fields, rules);
  const parts = Object.entries(fields).flatMap(([name, value]) => partsOf(name, value, rules));
  if (parts.some(([, , type]) => type)) return new TypedForm(parts);
  const form = new FormData();
  for (const [name, value] of parts) form.append(name, value);
  return form;
}

/** A multipart body's parts, one on each line and without its random boundary. Any other body gives undefined. */
export function describeParts(body: unknown, describeFile: (file: File) => string): string | undefined {
  const parts = body instanceof TypedForm ? body.parts : body instanceof FormData ? [...body] : undefined;
  return parts?.map(([name, value]) => `${name}=${typeof value === "string" ? value : describeFile(value)}`).join("\n");
}
