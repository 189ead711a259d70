import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import type { SourceLocation } from "@/components/api/types";
import { useDraft, useServer } from "@/components/draft/draft-context";
import { handlerFileRow, type ItemRow } from "@/components/draft/edits";
import { useUndoable } from "@/components/draft/use-undoable";
import { FormatButton } from "@/components/editor/format-button";
import { ConvertButton } from "@/components/http/convert-button";
import { HttpForm } from "@/components/http/http-form";
import { changeHandlerType } from "@/components/items/handler-edits";
import { withFields } from "@/components/items/item-edits";
import { codeFile } from "@/components/items/starting-handlers";
import { useSetHandler } from "@/components/items/use-set-handler";
import { mcpApisOf } from "@/components/mcp/mcp-edits";
import { McpForm } from "@/components/mcp/mcp-form";
import { Binary } from "@/components/results/result-view";
import { SqlForm } from "@/components/sql/sql-form";
import { Button, RemoveButton } from "@/components/ui/button";
import { Select, Textarea } from "@/components/ui/inputs";
import { Empty } from "@/components/ui/states";
import { UploadButton } from "@/components/ui/upload-button";
import { argumentSchema, propertiesOf } from "@/runtime/definition/arguments";
import type { Handler, PromptMessage, Resource } from "@/runtime/definition/types";
import { isSecret } from "@/runtime/definition/types";
import { FileCode } from "./file-editor";

const OFFERED = {
  tools: ["code", "http", "sql", "text"],
  resources: ["text", "code", "http", "sql", "blob"],
  prompts: ["messages", "code"],
} as const;
const LABELS: Record<Handler["type"], string> = {
  code: "Code",
  text: "Text",
  messages: "Messages",
  blob: "File",
  http: "HTTP",
  sql: "SQL",
  mcp: "MCP",
};

function Placeholders({ row }: { row: ItemRow }): ReactNode {
  const { env = [] } = useDraft().definition;
  const names = [
    ...Object.keys(propertiesOf(argumentSchema(row.body))).map((name) => `{{args.${name}}}`),
    ...env.filter((each) => !isSecret(each)).map(({ name }) => `{{env.${name}}}`),
    "{{@caller.email}}",
  ];
  return (
    <p className="shrink-0 text-muted text-xs">
      Filled in at each call: <span className="font-mono">{names.join("  ")}</span>
    </p>
  );
}

function Messages({
  messages,
  onChange,
}: {
  messages: PromptMessage[];
  onChange(messages: PromptMessage[]): void;
}): ReactNode {
  const undoable = useUndoable();
  const addresses = (useDraft().definition.resources ?? []).flatMap(({ uri }) => uri ?? []);
  return (
    <div className="space-y-2">
      {messages.map((message, index) => {
        const field = message.resource === undefined ? "text" : "resource";
        const set = (fields: object): void => onChange(messages.with(index, { ...message, ...fields }));
        return (
          // biome-ignore lint/suspicious/noArrayIndexKey: a message has no identity but its place
          <div key={index} className="flex items-start gap-1.5">
            <Select aria-label="Role" value={message.role} onChange={({ target }) => set({ role: target.value })}>
              <option>user</option>
              <option>assistant</option>
            </Select>
            <Textarea
              aria-label={field === "text" ? "Message" : "Resource URI"}
              placeholder={field === "text" ? "What to say to the model" : "The URI of one of this server's resources"}
              className={field === "text" ? "min-h-20 font-mono" : "font-mono"}
              value={message[field]}
              onChange={({ target }) => set({ [field]: target.value })}
            />
            <RemoveButton
              label="Remove message"
              className="mt-0.5"
              onRemove={() => undoable("Removed the message", () => onChange(messages.toSpliced(index, 1)))}
            />
          </div>
        );
      })}
      <Button
        variant="quiet"
        icon={Plus}
        className="-ml-1.5"
        onClick={() => onChange([...messages, { role: "user", text: "" }])}
      >
        Add message
      </Button>
      <Button
        variant="quiet"
        icon={Plus}
        onClick={() => onChange([...messages, { role: "user", resource: addresses[0] ?? "" }])}
      >
        Embed a resource
      </Button>
    </div>
  );
}

function HandlerBody({ row, reveal }: HandlerEditorProps): ReactNode {
  const { store } = useServer();
  const { rows } = useDraft();
  const undoable = useUndoable();
  const { handler } = row.body;
  const set = useSetHandler(row);
  if (handler.type === "code") {
    const file = handlerFileRow(rows, row.body);
    if (file) return <FileCode row={file} reveal={reveal} />;
    return (
      <Empty title={`${handler.file} does not exist`}>
        <Button onClick={() => store.edit(codeFile(row.kind, row.body.name, handler.file))}>Create it</Button>
      </Empty>
    );
  }
  if (handler.type === "http") return <HttpForm row={row} handler={handler} set={set} />;
  if (handler.type === "mcp") return <McpForm row={row} handler={handler} />;
  if (handler.type === "sql") return <SqlForm row={row} handler={handler} />;
  if (handler.type === "blob") {
    const upload = ({ base64, ...about }: { base64: string }): void => {
      const edit = withFields(row, { ...about, handler: { ...handler, base64 } });
      if (handler.base64) undoable("Replaced the file", [edit]);
      else store.edit(edit);
    };
    const { mimeType } = row.body as Resource;
    return (
      <div className="flex h-full flex-col items-start gap-3 overflow-y-auto px-4 py-3">
        {handler.base64 ? (
          <Binary data={handler.base64} mimeType={mimeType} />
        ) : (
          <p className="text-muted">Clients get this file's bytes: an image, a PDF, anything.</p>
        )}
        <UploadButton mostKiB={8 * 1024} onUpload={upload}>
          {handler.base64 ? "Replace the file" : "Upload a file"}
        </UploadButton>
      </div>
    );
  }
  return (
    <div className="flex h-full flex-col gap-2 overflow-y-auto px-4 py-3">
      {handler.type === "text" ? (
        <textarea
          aria-label="Text"
          placeholder="The text to return"
          className="min-h-24 flex-1 resize-none rounded-md border border-edge bg-page p-2 font-mono placeholder:text-muted/80"
          value={handler.text}
          onChange={({ target }) => set({ text: target.value })}
        />
      ) : (
        <Messages messages={handler.messages} onChange={(messages) => set({ messages })} />
      )}
      <Placeholders row={row} />
    </div>
  );
}

interface HandlerEditorProps {
  row: ItemRow;
  reveal: SourceLocation | undefined;
}

export function HandlerEditor({ row, reveal }: HandlerEditorProps): ReactNode {
  const { rows, definition } = useDraft();
  const undoable = useUndoable();
  const { handler } = row.body;
  const [api] = mcpApisOf(definition);
  const change = (type: Handler["type"]): void =>
    undoable(`Replaced the ${LABELS[handler.type].toLowerCase()} handler`, changeHandlerType(rows, row, type, api));
  return (
    <>
      <div className="flex h-10 shrink-0 items-center gap-2 border-b px-4">
        <h3 className="font-medium text-muted text-xs">Handler</h3>
        <Select
          aria-label="Handler type"
          value={handler.type}
          onChange={({ target }) => change(target.value as "code")}
        >
          {[...new Set([...OFFERED[row.kind], ...(api === undefined ? [] : ["mcp" as const]), handler.type])].map(
            (type) => (
              <option key={type} value={type}>
                {LABELS[type]}
              </option>
            ),
          )}
        </Select>
        {handler.type === "http" && <ConvertButton row={row} />}
        {handler.type === "code" && (
          <>
            <span className="ml-auto truncate font-mono text-muted text-xs">{handler.file}</span>
            <FormatButton />
          </>
        )}
      </div>
      <div className="min-h-0 flex-1">
        <HandlerBody row={row} reveal={reveal} />
      </div>
    </>
  );
}
