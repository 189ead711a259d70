import type { ReactNode } from "react";
import { Button } from "./button";
import { FieldError } from "./inputs";
import { Notice } from "./states";
import { useUnfinished } from "./unfinished";

export interface Reading<T> {
  value?: T;
  fault?: string;
}

interface Typed {
  text: string;
  /** The value that it was typed over, as JSON. */
  over: string;
}

interface JsonText {
  text: string;
  edit(text: string): void;
  /** Goes above the text. */
  notice: ReactNode;
}

/** A value edited as JSON. Each valid text is passed on, and an invalid one never hides a value that changed under it. */
export function useJsonText<T>(
  keepAs: string,
  value: T | undefined,
  read: (text: string) => Reading<T>,
  onChange: (value: T | undefined) => void,
): JsonText {
  const [typed, setTyped] = useUnfinished<Typed | undefined>(keepAs, undefined, (each) =>
    Boolean(each && read(each.text).fault),
  );
  const json = JSON.stringify(value) ?? "";
  const edit = (text: string): void => {
    const next = read(text);
    setTyped({ text, over: json });
    if (!next.fault) onChange(next.value);
  };
  const { value: meant, fault } = typed ? read(typed.text) : {};
  if (typed && (fault ? typed.over : (JSON.stringify(meant) ?? "")) === json)
    return {
      text: typed.text,
      edit,
      notice: <FieldError>{fault && `Not saved until it is valid. ${fault}`}</FieldError>,
    };
  const notice = typed && fault && (
    <Notice tone="warn">
      <p>This was changed elsewhere while your text was not valid. Yours would replace it:</p>
      <pre className="wrap-anywhere my-1.5 max-h-32 whitespace-pre-wrap font-mono text-xs overflow-y-auto">
        {typed.text}
      </pre>
      <div className="flex gap-2">
        <Button onClick={() => edit(typed.text)}>Go on with mine</Button>
        <Button onClick={() => setTyped(undefined)}>Discard mine</Button>
      </div>
    </Notice>
  );
  return { text: JSON.stringify(value, null, 2) ?? "", edit, notice };
}
