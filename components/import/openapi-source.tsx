import { type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";
import { DialogActions } from "@/components/ui/dialog";
import { Textarea } from "@/components/ui/inputs";
import { Notice } from "@/components/ui/states";
import type { DescriptionReader } from "./use-description";

/** Asks for a description, as a file, its text or its URL, and has the studio read it. */
export function OpenApiSource({
  reader: { mutate, error, isPending, reset },
}: {
  reader: DescriptionReader;
}): ReactNode {
  const [text, setText] = useState("");
  const approve = error?.code === "needs_approval";
  const read = (): void =>
    mutate(/^\s*https?:\/\/\S+\s*$/i.test(text) ? { query: { url: text, approve } } : { body: text });
  return (
    <>
      <input
        type="file"
        aria-label="Description file"
        accept=".json,.yaml,.yml"
        className="text-muted file:mr-3 file:h-7 file:rounded-md file:border file:border-edge file:px-2.5 file:font-medium file:text-ink"
        onChange={({ target }) => target.files?.[0] && mutate({ body: target.files[0] })}
      />
      <Textarea
        aria-label="Description text"
        placeholder="Or paste its URL, or the description itself"
        spellCheck={false}
        className="min-h-36 font-mono text-xs"
        value={text}
        onChange={({ target }) => {
          setText(target.value);
          reset();
        }}
      />
      {error && <Notice tone={approve ? "warn" : "bad"}>{error.issues[0]?.message ?? error.message}</Notice>}
      <DialogActions>
        <Button variant="primary" busy={isPending} disabled={text.trim() === ""} onClick={read}>
          {approve ? "Approve and read it" : "Read it"}
        </Button>
      </DialogActions>
    </>
  );
}
