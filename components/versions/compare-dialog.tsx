import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { api } from "@/components/api/client";
import { useServer } from "@/components/draft/draft-context";
import { OPTIONS } from "@/components/editor/code-editor";
import { editorFont, useMonaco } from "@/components/editor/monaco";
import { Dialog } from "@/components/ui/dialog";
import { Select } from "@/components/ui/inputs";
import { Empty, Loaded } from "@/components/ui/states";
import { type Difference, differences } from "@/runtime/definition/differences";
import type { Definition } from "@/runtime/definition/types";

function DiffEditor({ subject, before = "", after = "" }: Difference): ReactNode {
  const host = useRef<HTMLDivElement>(null);
  const { data: monaco } = useMonaco();
  useEffect(() => {
    if (!monaco) return;
    // Code is left plain, so that no model here joins the draft's TypeScript project.
    const language = subject.startsWith("file ") && !subject.endsWith(".json") ? "plaintext" : "json";
    const [original, modified] = [
      monaco.editor.createModel(before, language),
      monaco.editor.createModel(after, language),
    ];
    const options = {
      ...OPTIONS,
      fontFamily: editorFont(),
      readOnly: true,
      wordWrap: "on",
    } as const;
    const editor = monaco.editor.createDiffEditor(host.current as HTMLElement, options);
    const model = editor.createViewModel({ original, modified });
    editor.setModel(model);
    // The options of the same purpose are lost when the model is set.
    editor.getOriginalEditor().updateOptions({ ariaLabel: "Before" });
    editor.getModifiedEditor().updateOptions({ ariaLabel: "After" });
    return () => {
      editor.dispose();
      // A comparison that is under way fails if its models go first.
      void model.waitForDiff().finally(() => {
        for (const each of [model, original, modified]) each.dispose();
      });
    };
  }, [monaco, subject, before, after]);
  return <div ref={host} data-editor="Comparison" className="h-[55vh] overflow-hidden rounded-md border" />;
}

function Compared({ before, after }: Record<"before" | "after", Definition>): ReactNode {
  const found = differences(before, after);
  const [subject, setSubject] = useState<string>();
  const shown = found.find((each) => each.subject === subject) ?? found[0];
  if (!shown) return <Empty title="They are the same" />;
  return (
    <>
      <Select aria-label="Changed part" value={shown.subject} onChange={({ target }) => setSubject(target.value)}>
        {found.map((each, index) => (
          <option key={each.subject} value={each.subject}>
            {index + 1} of {found.length}: {each.subject}
            {each.before === undefined ? " (added)" : each.after === undefined && " (removed)"}
          </option>
        ))}
      </Select>
      <DiffEditor {...shown} />
    </>
  );
}

function useSource(source: string): UseQueryResult<Definition> {
  const { name, store } = useServer();
  const queryFn = (): Promise<Definition> | Definition =>
    source === "draft"
      ? store.getState().definition
      : api<Definition>("GET", `/servers/${name}/versions/${source.slice(1)}`);
  return useQuery({ queryKey: ["/compared", name, source], queryFn, gcTime: 0 });
}

/** `sources` are "draft" and versions such as "v3". */
export function CompareDialog({
  sources,
  first,
  onClose,
}: {
  sources: string[];
  first: [string, string];
  onClose(): void;
}): ReactNode {
  const [chosen, setChosen] = useState<string[]>(first);
  const [older, newer] = [useSource(chosen[0] as string), useSource(chosen[1] as string)];
  return (
    <Dialog title="Compare" lead="Any two versions, or one and the draft." wide="very" onClose={onClose}>
      <div className="grid grid-cols-2 gap-3">
        {["From", "To"].map((label, side) => (
          <Select
            key={label}
            aria-label={label}
            value={chosen[side]}
            onChange={({ target }) => setChosen(chosen.with(side, target.value))}
          >
            {sources.map((source) => (
              <option key={source}>{source}</option>
            ))}
          </Select>
        ))}
      </div>
      <Loaded query={older}>
        {(before) => <Loaded query={newer}>{(after) => <Compared before={before} after={after} />}</Loaded>}
      </Loaded>
    </Dialog>
  );
}
