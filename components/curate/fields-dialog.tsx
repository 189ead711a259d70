import jmespath from "jmespath";
import { ChevronDown, ChevronRight } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { Button, IconButton } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { Checkbox } from "@/components/ui/inputs";
import { LongList } from "@/components/ui/long-list";
import { Notice } from "@/components/ui/states";
import { aboutTokens, tokensIn } from "@/components/ui/tokens";
import { type Kept, keptBy, type Shape, selectFor, shapeOf, withTick } from "./kept-fields";

interface FieldsDialogProps {
  answer: unknown;
  select: string | undefined;
  onKeep(select: string | undefined): void;
  onClose(): void;
}

interface Line {
  id: string;
  path: string[];
  shape: Shape;
  kept: Kept | undefined;
}

function linesOf(shape: Shape, kept: Kept | undefined, path: string[], isOpen: (id: string) => boolean): Line[] {
  return [...shape.fields].flatMap(([key, inner]) => {
    const at = [...path, key];
    const line = { id: JSON.stringify(at), path: at, shape: inner, kept: kept?.fields ? kept.fields.get(key) : kept };
    return [line, ...(isOpen(line.id) ? linesOf(inner, line.kept, at, isOpen) : [])];
  });
}

function Tree({ answer, select, onKeep, onClose }: FieldsDialogProps): ReactNode {
  const shape = useMemo(() => shapeOf([answer]), [answer]);
  const [kept, setKept] = useState(() => (select ? keptBy(select) : undefined));
  // The list that an answer wraps is what its reader came for, so that begins open.
  const [open, setOpen] = useState(() =>
    [...shape.fields].flatMap(([key, { lists }]) => (shape.lists === 0 && lists > 0 ? [JSON.stringify([key])] : [])),
  );
  const next = selectFor(kept);
  const before = useMemo(() => tokensIn(answer), [answer]);
  const after = useMemo(() => (next ? tokensIn(jmespath.search(answer, next)) : before), [answer, next, before]);
  return (
    <>
      <LongList
        label="Fields"
        lines={linesOf(shape, kept, [], (id) => open.includes(id))}
        keyOf={({ id }) => id}
        height={28}
        className="h-[50vh] rounded-lg border"
      >
        {({ id, path, shape: { fields, lists, example }, kept: own }) => (
          <div
            className="flex items-center gap-1 pr-3 font-mono text-xs"
            style={{ paddingLeft: 4 + (path.length - 1) * 20 }}
          >
            <IconButton
              icon={open.includes(id) ? ChevronDown : ChevronRight}
              label={`Fields of ${path.join(".")}`}
              aria-expanded={open.includes(id)}
              className={fields.size === 0 ? "invisible" : undefined}
              onClick={() => setOpen(open.includes(id) ? open.filter((each) => each !== id) : [...open, id])}
            />
            <Checkbox
              aria-label={path.join(".")}
              ref={(box) => {
                if (box) box.indeterminate = own?.fields !== undefined;
              }}
              checked={own !== undefined && !own.fields}
              onChange={({ target }) => setKept(withTick(kept, shape, path, target.checked))}
            >
              {path.at(-1)}
            </Checkbox>
            <span className="ml-2 truncate text-muted">
              {fields.size > 0
                ? `${lists > 0 ? "a list, with " : ""}${fields.size} fields`
                : JSON.stringify(example)?.slice(0, 120)}
            </span>
          </div>
        )}
      </LongList>
      <DialogActions>
        <p role="status" className="flex-1 self-center text-muted">
          Before: {aboutTokens(before)}. After: <span className="font-medium text-ink">{aboutTokens(after)}</span>.
        </p>
        <Button
          variant="primary"
          onClick={() => {
            if (next !== select) onKeep(next);
            onClose();
          }}
        >
          {next ? "Keep these" : "Keep everything"}
        </Button>
      </DialogActions>
    </>
  );
}

/** Writes an HTTP handler's `select` from ticks on its last answer. */
export function FieldsDialog(props: FieldsDialogProps): ReactNode {
  const { select, onClose } = props;
  return (
    <Dialog title="Choose the fields to keep" lead="The model gets only what you tick." wide sticky onClose={onClose}>
      {select && !keptBy(select) ? (
        <Notice tone="warn">
          This tool has an expression of your own, which is left alone: <span className="font-mono">{select}</span>. To
          tick fields instead, empty <b>Keep only</b> under Answer.
        </Notice>
      ) : (
        <Tree {...props} />
      )}
    </Dialog>
  );
}
