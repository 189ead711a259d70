import type { ReactNode } from "react";
import type { Content, ResourceContents } from "@/runtime/definition/authoring";
import type { JsonObject } from "@/runtime/definition/json";
import { shorten } from "@/runtime/definition/mask";

// All of this comes from a sandbox, so it is shown as text. An image, SVG included, appears only through <img>.

const MOST_SHOWN = 200_000;

export function TextBlock({ text }: { text: string }): ReactNode {
  return (
    <pre className="wrap-anywhere whitespace-pre-wrap font-mono text-xs leading-5">{shorten(text, MOST_SHOWN)}</pre>
  );
}

/** Indents JSON, unless parsing would change it, as it does a long whole number. */
export function indented(text: string): string {
  try {
    const value = JSON.parse(text);
    return JSON.stringify(value) === text ? JSON.stringify(value, null, 2) : text;
  } catch {
    return text;
  }
}

function Caption({ children }: { children: ReactNode }): ReactNode {
  return <p className="wrap-anywhere mb-1 text-muted text-xs">{children}</p>;
}

export function Binary({ data, mimeType = "" }: { data: string; mimeType?: string }): ReactNode {
  const src = `data:${/^[\w.+-]+\/[\w.+-]+/.exec(mimeType)?.[0]};base64,${data}`;
  if (mimeType.startsWith("image/"))
    return <img src={src} alt="Returned by the server" className="max-h-80 rounded border" />;
  // biome-ignore lint/a11y/useMediaCaption: MCP's audio has no captions
  if (mimeType.startsWith("audio/")) return <audio src={src} controls className="w-full" />;
  return (
    <p className="text-muted">
      {Math.floor((data.replace(/=+$/, "").length * 3) / 4).toLocaleString()} bytes of binary data
    </p>
  );
}

function Contents({ contents }: { contents: ResourceContents }): ReactNode {
  return (
    <div>
      <Caption>{[contents.uri, contents.mimeType].filter(Boolean).join(" · ")}</Caption>
      {"text" in contents ? (
        <TextBlock text={indented(contents.text)} />
      ) : (
        <Binary data={contents.blob} mimeType={contents.mimeType} />
      )}
    </div>
  );
}

function Block({ block }: { block: Content }): ReactNode {
  if (block.type === "text") return <TextBlock text={indented(block.text)} />;
  if (block.type === "resource") return <Contents contents={block.resource} />;
  if (block.type === "resource_link") return <Caption>{`Link to ${block.name}: ${block.uri}`}</Caption>;
  // A sampling request can also hold the blocks of a model's tool use.
  return "data" in block ? (
    <Binary data={block.data} mimeType={block.mimeType} />
  ) : (
    <TextBlock text={JSON.stringify(block)} />
  );
}

interface AnyResult {
  content?: Content[];
  structuredContent?: unknown;
  contents?: ResourceContents[];
  messages?: { role: string; content: Content }[];
}

export function ResultView({ result }: { result: JsonObject }): ReactNode {
  const { content = [], structuredContent, contents = [], messages = [] } = result as AnyResult;
  const structured = JSON.stringify(structuredContent);
  const parts = [
    ...content.map((block) => <Block key="" block={block} />),
    ...contents.map((each) => <Contents key="" contents={each} />),
    ...messages.map(({ role, content: block }) => (
      <div key="" className="rounded-md border bg-page p-3">
        <Caption>{role}</Caption>
        <Block block={block} />
      </div>
    )),
  ];
  if (structured && !content.some((block) => block.type === "text" && block.text === structured)) {
    parts.push(
      <div>
        <Caption>Structured content</Caption>
        <TextBlock text={indented(structured)} />
      </div>,
    );
  }
  if (parts.length === 0) return <p className="text-muted">It succeeded, and returned nothing.</p>;
  return (
    <div className="space-y-3">
      {parts.map((part, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a block has no identity but its place
        <div key={index}>{part}</div>
      ))}
    </div>
  );
}
