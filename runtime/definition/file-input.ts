import { propertiesOf } from "./arguments";
import { isObject, type JsonObject } from "./json";

/** A file as a model gives it. */
export interface FileInput {
  name: string;
  mimeType?: string;
  base64: string;
}

export const FILE_SCHEMA = {
  type: "object",
  properties: {
    name: { type: "string", description: "The file's name" },
    mimeType: { type: "string", description: "Such as image/png" },
    base64: { type: "string", description: "Its bytes, in base64" },
  },
  required: ["name", "base64"],
} satisfies JsonObject;

const MEMBERS = Object.keys(FILE_SCHEMA.properties);

export const isFileSchema = (schema: unknown): boolean =>
  Object.keys(propertiesOf(schema)).sort().join() === MEMBERS.toSorted().join();

export const isFileInput = (value: unknown): value is FileInput =>
  isObject(value) &&
  FILE_SCHEMA.required.every((key) => key in value) &&
  Object.entries(value).every(([key, member]) => MEMBERS.includes(key) && typeof (member ?? "") === "string");
