import type { ReactNode } from "react";
import type { UpstreamExchange } from "@/components/api/types";
import { Badge } from "@/components/ui/states";
import type { Content } from "@/runtime/definition/authoring";
import type { JsonObject } from "@/runtime/definition/json";
import { formatDuration } from "./outcomes";
import { indented, TextBlock } from "./result-view";

/** A rule of thumb, since each model counts in its own way. */
const tokens = (characters: number): string => `about ${Math.ceil(characters / 4).toLocaleString("en")} tokens`;

function Labelled({ label, text }: { label: string; text: string | undefined }): ReactNode {
  return text ? (
    <section aria-label={label} className="min-w-0">
      <h4 className="text-muted text-xs">{label}</h4>
      <TextBlock text={indented(text)} />
    </section>
  ) : null;
}

function Exchange({
  exchange: { method, url, headers, body, durationMs, response },
  open,
}: {
  exchange: UpstreamExchange;
  open: boolean;
}): ReactNode {
  return (
    <details open={open} className="px-4 py-2">
      <summary className="flex items-start gap-2 text-xs">
        <Badge tone={response && response.status < 400 ? "good" : "bad"}>{response?.status ?? "No answer"}</Badge>
        <span className="wrap-anywhere flex-1 font-mono leading-5">
          {method} {url}
        </span>
        <span className="whitespace-nowrap text-muted leading-5">{formatDuration(durationMs)}</span>
      </summary>
      <div className="mt-2 space-y-2">
        <Labelled label="Request headers" text={headers} />
        <Labelled label="Request body" text={body} />
        <Labelled label="Answer headers" text={response?.headers} />
        <Labelled label="Answer body" text={response?.body} />
      </div>
    </details>
  );
}

/** The API's last answer beside what the model got of it. */
function Trimmed({
  answer,
  returned,
}: {
  answer: UpstreamExchange["response"];
  returned: JsonObject | undefined;
}): ReactNode {
  const blocks = (returned?.content ?? returned?.contents ?? []) as Content[];
  const after = blocks.map((block) => ("text" in block ? block.text : "")).join("\n");
  if (!answer?.body || !after || returned?.isError || after === answer.body) return null;
  return (
    <div className="grid grid-cols-2 gap-3 border-t px-4 py-2">
      <Labelled label={`Before: ${answer.larger ? "over " : ""}${tokens(answer.bytes ?? 0)}`} text={answer.body} />
      <Labelled label={`After: ${tokens(after.length)}`} text={after} />
    </div>
  );
}

export function Requests({ requests, returned }: { requests: UpstreamExchange[]; returned?: JsonObject }): ReactNode {
  if (requests.length === 0) return <p className="p-4 text-muted">It made no HTTP request.</p>;
  return (
    <>
      <ol className="divide-y">
        {requests.map((exchange, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a request has no identity but its place
          <li key={index}>
            <Exchange exchange={exchange} open={(exchange.response?.status ?? 500) >= 400} />
          </li>
        ))}
      </ol>
      <Trimmed answer={requests.at(-1)?.response} returned={returned} />
    </>
  );
}
