import { requiredOf } from "@/runtime/definition/arguments";
import type { Style } from "@/runtime/definition/authoring";
import { type JsonObject, own } from "@/runtime/definition/json";
import type { HttpHandler } from "@/runtime/definition/types";
import { fileInput, isBinary, isBinaryType } from "./files";
import type { Gathering, Operation } from "./operation";
import { type Conversion, convertSchema, detailFor, flatten, summarise, writableProperties } from "./schemas";
import { mayBe, styleOf } from "./styles";
import { listOf, objectOf, resolve, textOf } from "./values";

type BodyType = NonNullable<HttpHandler["bodyType"]>;

interface Content {
  bodyType: BodyType;
  type: string;
  media: JsonObject;
}

/** `type` is the Content-Type, where the handler would not send that by itself. */
type BodyFields = Pick<HttpHandler, "body" | "bodyType" | "optionalBody"> & { type?: string };

/** Where an operation takes several media types, the earlier of these is chosen. */
const PREFERRED: BodyType[] = ["json", "form", "multipart", "ndjson", "text", "file"];

const quietly = (given: unknown, conversion: Conversion): JsonObject =>
  flatten(given, { ...conversion, warn() {} }, []).schema;

/** Whether a form's field is one file or a list of them. */
function filesIn(property: unknown, encoding: JsonObject, conversion: Conversion): "one" | "list" | undefined {
  const given = quietly(property, conversion);
  // An optional upload is often written as a choice of a file or null.
  const branches = listOf(given.anyOf ?? given.oneOf)
    .map((each) => quietly(each, conversion))
    .filter(({ type }) => type !== "null");
  const field = branches.length === 1 ? (branches[0] as JsonObject) : given;
  const entry = field.items === undefined ? field : quietly(field.items, conversion);
  const isUntyped = Object.keys(entry).every((key) => key === "description" || key === "title");
  const isFile = isBinary(entry) || ((isUntyped || entry.type === "string") && isBinaryType(encoding.contentType));
  return isFile ? (entry === field ? "one" : "list") : undefined;
}

function bodyTypeOf(type: string, media: JsonObject, conversion: Conversion): BodyType | undefined {
  const schema = quietly(media.schema, conversion);
  if (/^multipart\//.test(type)) return /form-data/.test(type) ? "multipart" : undefined;
  if (/urlencoded/.test(type)) return "form";
  if (/ndjson|jsonl/.test(type)) return schema.type === "string" ? "text" : "ndjson";
  if (/json-seq/.test(type)) return undefined;
  if (/json/.test(type) || (type.startsWith("*/*") && !isBinary(schema))) return "json";
  return /^text\/|\bxml\b|yaml|graphql|sql/.test(type) && !type.startsWith("image/") ? "text" : "file";
}

function chooseContent(content: JsonObject, conversion: Conversion): Content | undefined {
  const all = Object.entries(content).flatMap(([type, given]): Content[] => {
    const media = resolve(conversion.document, given, conversion.warn);
    const bodyType = bodyTypeOf(type, media, conversion);
    return bodyType ? [{ bodyType, type, media }] : [];
  });
  const takesFile = ({ bodyType, media }: Content): boolean =>
    bodyType === "multipart" &&
    writableProperties(quietly(media.schema, conversion), conversion).some(([, property]) =>
      filesIn(property, {}, conversion),
    );
  return all.find(takesFile) ?? PREFERRED.flatMap((bodyType) => all.filter((each) => each.bodyType === bodyType))[0];
}

/** The schema of the one input that is a whole body. */
function wholeBody(
  { bodyType, type, media }: Content,
  about: unknown,
  required: boolean,
  conversion: Conversion,
): JsonObject {
  const detail = detailFor(required, conversion, conversion.required);
  if (bodyType === "text") return { type: "string", description: `The body, as ${type}` };
  if (bodyType === "file") return fileInput(summarise(about, 200) ?? `The file to send, as ${type}`);
  const isOneLine = bodyType === "ndjson" && (media.itemSchema || quietly(media.schema, conversion).type !== "array");
  const schema = isOneLine ? { type: "array", items: media.itemSchema ?? media.schema } : media.schema;
  conversion.takesFiles = bodyType === "multipart";
  return convertSchema(schema, conversion, detail, [], quietly(schema, conversion).description ?? about);
}

/** With no style of its own, an object in a form is JSON, as OpenAPI has it. */
function styleField(
  { bodyType }: Content,
  name: string,
  encoding: JsonObject,
  schema: JsonObject,
  { styles, conversion }: Gathering,
): void {
  const hasStyle = ["style", "explode", "allowReserved"].some((key) => encoding[key] !== undefined);
  const type = /^[\w.+-]+\/[\w.+-]+/.exec(textOf(encoding.contentType))?.[0];
  const holdsObjects = [schema, objectOf(schema.items)].some(
    (each) => (each.type ?? each.anyOf) !== undefined && mayBe(each, "object"),
  );
  const isTyped = type ? /json/.test(type) || (bodyType === "multipart" && type !== "text/plain") : holdsObjects;
  if (!hasStyle && isTyped) styles.set("body", name, (type ?? "application/json") as Style);
  else styles.setField("body", name, styleOf({ ...encoding, name }, "body", conversion.warn), schema);
}

function addFields(
  content: Content,
  isRequired: boolean,
  gathering: Gathering,
): Pick<HttpHandler, "body" | "optionalBody"> {
  const [{ bodyType, media }, { inputs, conversion }] = [content, gathering];
  const { schema, open } = flatten(media.schema, conversion, []);
  if (schema.minProperties !== undefined || schema.maxProperties !== undefined)
    conversion.warn("The number of the body's fields is not checked.");
  if (schema.additionalProperties)
    conversion.warn("Only the body's named fields can be sent, not its additional ones.");
  const members = writableProperties(schema, conversion).flatMap(([name, property]): [string, string][] => {
    const [isNeeded, encoding] = [requiredOf(schema).includes(name), objectOf(own(objectOf(media.encoding), name))];
    const detail = detailFor(isNeeded, conversion, conversion.required);
    const files = bodyType === "json" ? undefined : filesIn(property, encoding, conversion);
    const isFileInForm = files && bodyType === "form" && quietly(property, conversion).contentEncoding === undefined;
    if (isFileInForm)
      conversion.warn(`The field ${name} is a file, which this kind of form cannot hold, and was left out.`);
    if (isFileInForm) return [];
    let input: JsonObject;
    if (files && bodyType === "multipart") {
      const about = quietly(property, conversion).description;
      input =
        files === "one"
          ? fileInput(summarise(about, detail.words))
          : { type: "array", description: summarise(about, detail.words), items: fileInput() };
      if (/^[\w.+-]+\/[\w.+-]+$/.test(textOf(encoding.contentType)))
        gathering.styles.set("body", name, encoding.contentType as Style);
    } else {
      input = convertSchema(property, conversion, detail, open);
      if (bodyType !== "json") styleField(content, name, encoding, input, gathering);
    }
    if (isNeeded && !isRequired)
      input.description = [input.description, "Required if any body is sent."].filter(Boolean).join(" ");
    return [[name, inputs.add(name, "body", input, isNeeded && isRequired)]];
  });
  const required = members.map(([name]) => name).filter((name) => requiredOf(schema).includes(name));
  return {
    body: Object.fromEntries(members),
    ...(!isRequired && required.length > 0 && { optionalBody: { required } }),
  };
}

export function addBody({ method, fields }: Operation, gathering: Gathering): BodyFields {
  const { inputs, conversion } = gathering;
  const requestBody = resolve(conversion.document, fields.requestBody, conversion.warn);
  const types = Object.keys(objectOf(requestBody.content));
  const content = chooseContent(objectOf(requestBody.content), conversion);
  if (!content) {
    if (types.length > 0) conversion.warn(`Its ${types[0]} body cannot be sent, and was left out.`);
    return {};
  }
  const { bodyType, type, media } = content;
  const schema = quietly(media.schema, conversion);
  const hasFields = writableProperties(schema, conversion).length > 0;
  if (!hasFields && schema.additionalProperties === false) return {};
  if (method === "GET" || method === "HEAD") {
    conversion.warn(`A ${method} request cannot have a body, so it was left out.`);
    return {};
  }
  // Where an operation takes several kinds of file, each file's own type is sent.
  const isImplied =
    /^(form|multipart)$/.test(bodyType) ||
    /^application\/json($|;)|\*/.test(type) ||
    (bodyType === "file" && types.length > 1);
  const sent = { ...(bodyType !== "json" && { bodyType }), ...(!isImplied && { type }) };
  const required = requestBody.required === true;
  if (hasFields && /^(json|form|multipart)$/.test(bodyType) && !schema.anyOf && !schema.oneOf)
    return { ...sent, ...addFields(content, required, gathering) };
  return {
    ...sent,
    body: inputs.add("body", "request", wholeBody(content, requestBody.description, required, conversion), required),
  };
}
