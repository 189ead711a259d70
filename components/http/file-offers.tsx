import { Paperclip } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { propertiesOf } from "@/runtime/definition/arguments";
import { isFileSchema } from "@/runtime/definition/file-input";
import { isSafeMethod } from "@/runtime/definition/http-methods";
import { isObject } from "@/runtime/definition/json";
import type { HttpHandler, JsonSchema } from "@/runtime/definition/types";
import type { Reference } from "@/runtime/references/reference";

interface FileOffersProps {
  schema: JsonSchema | undefined;
  references: Reference[];
  handler: HttpHandler;
  set(fields: Partial<HttpHandler>): void;
}

/** Offers the ways to send a file input that the request does not use yet. None replaces what the body holds. */
export function FileOffers({ schema, references, handler, set }: FileOffersProps): ReactNode {
  const [file] =
    Object.entries(propertiesOf(schema)).find(
      ([input, each]) => isFileSchema(each) && !references.some(({ kind, name }) => kind === "input" && name === input),
    ) ?? [];
  const { body = {} } = handler;
  if (file === undefined || !isObject(body) || file in body) return null;
  const [method, placeholder] = [isSafeMethod(handler.method) ? "POST" : handler.method, `{{args.${file}}}`];
  return (
    <div className="flex flex-wrap gap-1.5">
      <Button
        icon={Paperclip}
        onClick={() => set({ method, bodyType: "multipart", body: { ...body, [file]: placeholder } })}
      >
        Send {file} as a form part
      </Button>
      {Object.keys(body).length === 0 && (
        <Button icon={Paperclip} onClick={() => set({ method, bodyType: "file", body: placeholder })}>
          Send it as the whole body
        </Button>
      )}
    </div>
  );
}
