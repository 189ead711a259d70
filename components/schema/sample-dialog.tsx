import { type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { FieldError, Textarea } from "@/components/ui/inputs";
import { useUnfinished } from "@/components/ui/unfinished";
import { isObject } from "@/runtime/definition/json";

interface SampleDialogProps {
  noun: "Input" | "Output";
  /** What the playground last got from this tool, if that was JSON. */
  lastResult: unknown;
  onSample(sample: unknown): void;
  onClose(): void;
}

export function SampleDialog({ noun, lastResult, onSample, onClose }: SampleDialogProps): ReactNode {
  const [text, setText] = useUnfinished(
    `${noun} sample`,
    lastResult === undefined ? "" : JSON.stringify(lastResult, null, 2),
  );
  const [fault, setFault] = useState<string>();
  const infer = (): void => {
    try {
      const sample = JSON.parse(text);
      if (noun === "Input" && !isObject(sample)) return setFault("The inputs are a JSON object.");
      onSample(sample);
      onClose();
    } catch (error) {
      setFault(`This is not JSON: ${(error as Error).message}`);
    }
  };
  return (
    <Dialog
      title={`${noun}s from a sample`}
      lead={`${lastResult === undefined ? "Paste an example in JSON." : "This is the last result."} Its fields are added, and those that you have stay as they are.`}
      wide
      sticky={text !== ""}
      onClose={onClose}
    >
      <div>
        <Textarea
          aria-label="Sample"
          placeholder='{ "id": 42, "tags": ["urgent"] }'
          spellCheck={false}
          className="min-h-36 font-mono text-xs"
          value={text}
          onChange={({ target }) => setText(target.value)}
        />
        <FieldError>{fault}</FieldError>
      </div>
      <DialogActions>
        <Button variant="primary" disabled={text.trim() === ""} onClick={infer}>
          Add its fields
        </Button>
      </DialogActions>
    </Dialog>
  );
}
