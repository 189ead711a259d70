import { type ReactNode, useState } from "react";
import { ResultView } from "@/components/results/result-view";
import { Button } from "@/components/ui/button";
import { Textarea } from "@/components/ui/inputs";
import type { Content } from "@/runtime/definition/authoring";
import { schemaFault } from "@/runtime/definition/schema-check";
import type { JsonSchema } from "@/runtime/definition/types";
import { fillForm, formFields, readForm } from "./fields";
import type { OpenQuestion } from "./run";
import { SchemaForm } from "./schema-form";

function Card({
  title,
  onSubmit,
  actions,
  children,
}: {
  title: string;
  onSubmit(): void;
  actions: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <form
      aria-label={title}
      className="space-y-2 rounded-md border border-accent/50 bg-page p-3"
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
    >
      <p className="font-medium text-accent text-xs">{title}</p>
      {children}
      <div className="flex flex-wrap justify-end gap-1.5">{actions}</div>
    </form>
  );
}

function Elicitation({ params, answer }: OpenQuestion): ReactNode {
  const fields = formFields((params.requestedSchema ?? {}) as JsonSchema);
  const [values, setValues] = useState(() =>
    fillForm(fields, Object.fromEntries(fields.map(({ name, schema }) => [name, schema.default]))),
  );
  const [faults, setFaults] = useState<Record<string, string>>({});
  const url = typeof params.url === "string" ? params.url : undefined;
  const accept = (): void => {
    const form = readForm(fields, values);
    for (const { name, required } of fields)
      if (required && !Object.hasOwn(form.args, name)) form.faults[name] ??= "This is required.";
    // The server would only ask again, with no word of why.
    for (const { name, schema } of fields.filter((field) => Object.hasOwn(form.args, field.name))) {
      const fault = schemaFault(schema, form.args[name]);
      if (fault) form.faults[name] = fault;
    }
    setFaults(form.faults);
    if (Object.keys(form.faults).length === 0)
      answer({ action: "accept", ...(url === undefined && { content: form.args }) });
  };
  const actions = (
    <>
      <Button variant="quiet" onClick={() => answer({ action: "cancel" })}>
        Dismiss
      </Button>
      <Button onClick={() => answer({ action: "decline" })}>Decline</Button>
      <Button type="submit" variant="primary">
        Accept
      </Button>
    </>
  );
  return (
    <Card title="The server asks you" onSubmit={accept} actions={actions}>
      <p className="wrap-anywhere whitespace-pre-wrap">{String(params.message)}</p>
      {url !== undefined && (
        // It comes from a sandbox, so only a web address becomes a link.
        <a
          href={/^https?:\/\//i.test(url) ? url : undefined}
          target="_blank"
          rel="noreferrer"
          className="wrap-anywhere block text-accent underline"
        >
          {url}
        </a>
      )}
      <SchemaForm fields={fields} values={values} faults={faults} onChange={setValues} />
    </Card>
  );
}

const SEND = (
  <Button type="submit" variant="primary">
    Send
  </Button>
);

function Sampling({ params, answer }: OpenQuestion): ReactNode {
  const [text, setText] = useState("");
  const system =
    typeof params.systemPrompt === "string"
      ? [{ role: "system", content: { type: "text", text: params.systemPrompt } }]
      : [];
  const asked = (params.messages as { role: string; content: Content | Content[] }[]).flatMap(({ role, content }) =>
    [content].flat().map((block) => ({ role, content: block })),
  );
  const send = (): void =>
    answer({ role: "assistant", model: "mortise-playground", stopReason: "endTurn", content: { type: "text", text } });
  return (
    <Card title="The server asks the model" onSubmit={send} actions={SEND}>
      <ResultView result={{ messages: [...system, ...asked] }} />
      <Textarea
        aria-label="The model's answer"
        placeholder="Type what the model would say"
        className="min-h-14"
        value={text}
        onChange={({ target }) => setText(target.value)}
      />
    </Card>
  );
}

function Roots({ answer }: OpenQuestion): ReactNode {
  const [text, setText] = useState("file:///project");
  const folders = text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
  const roots = folders.map((folder) => ({
    uri: folder.startsWith("file://") ? folder : `file:///${folder.replace(/^\//, "")}`,
  }));
  return (
    <Card title="The server asks for the client's folders" onSubmit={() => answer({ roots })} actions={SEND}>
      <Textarea
        aria-label="Folders, one on each line"
        className="font-mono"
        value={text}
        onChange={({ target }) => setText(target.value)}
      />
    </Card>
  );
}

/** The playground has no person or model behind it, so the author answers for both. */
export function QuestionCard({ question }: { question: OpenQuestion }): ReactNode {
  if (question.method === "elicitation/create") return <Elicitation {...question} />;
  return question.method === "roots/list" ? <Roots {...question} /> : <Sampling {...question} />;
}
