import clsx from "clsx";
import { Check, Copy } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { toast } from "sonner";
import { IconButton } from "./button";

export function copyText(text: string, done: string): void {
  // Browsers give the clipboard only to pages on HTTPS or localhost.
  Promise.resolve()
    .then(() => navigator.clipboard.writeText(text))
    .then(
      () => toast(done),
      () => prompt("Press Ctrl+C or ⌘C to copy it.", text.replaceAll("\\\n", "")),
    );
}

/** Text to be copied, with a button that does it. */
export function Copyable({ label, text, className }: { label: string; text: string; className?: string }): ReactNode {
  const [copied, setCopied] = useState(false);
  const block = useRef<HTMLPreElement>(null);
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(text);
      setCopied(true);
      setTimeout(() => setCopied(false), 1_500);
    } catch {
      // Browsers give the clipboard only to pages on HTTPS or localhost.
      getSelection()?.selectAllChildren(block.current as Node);
      toast("The text is selected. Press Ctrl+C or ⌘C to copy it.");
    }
  };
  return (
    <figure aria-label={label} className={clsx("relative rounded-md border bg-panel", className)}>
      <pre ref={block} className="wrap-anywhere whitespace-pre-wrap py-2 pr-10 pl-3 font-mono text-xs leading-5">
        {text}
      </pre>
      <IconButton
        icon={copied ? Check : Copy}
        label={`Copy ${label}`}
        onClick={copy}
        className="absolute top-1.5 right-1.5"
      />
    </figure>
  );
}
