import { useEffect, useEffectEvent } from "react";
import type { SourceLocation } from "@/components/api/types";
import { useMonaco } from "./monaco";
import { ROOT } from "./use-project";

/** Lets Go to Definition leave the open file. */
export function useDefinitionOpener(show: (location: SourceLocation) => void): void {
  const { data: monaco } = useMonaco();
  const open = useEffectEvent(show);
  useEffect(() => {
    const opener = monaco?.editor.registerEditorOpener({
      openCodeEditor(_editor, { path }, place) {
        if (!place || !path.startsWith(ROOT)) return false;
        const [line, column] =
          "lineNumber" in place ? [place.lineNumber, place.column] : [place.startLineNumber, place.startColumn];
        open({ file: path.slice(ROOT.length), line, column });
        return true;
      },
    });
    return () => opener?.dispose();
  }, [monaco]);
}
