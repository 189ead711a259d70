import { X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useProblems } from "@/components/api/server-data";
import { Button, IconButton } from "@/components/ui/button";
import { ConfirmDialog, Dialog, DialogActions } from "@/components/ui/dialog";
import { Input } from "@/components/ui/inputs";
import { List } from "@/components/ui/layout";
import { Loaded, Notice } from "@/components/ui/states";
import { useUnfinished } from "@/components/ui/unfinished";
import { unlessChanged } from "@/components/ui/unless-changed";
import { readSpecs, specText } from "./specs";
import { packagePath, progressText, usePackageChange, usePackages } from "./use-packages";

export function PackagesDialog({ onClose }: { onClose(): void }): ReactNode {
  const query = usePackages();
  const { mutate, mutateAsync, error, isPending } = usePackageChange();
  const [text, setText] = useUnfinished("new package", "");
  const problem = useProblems().find(({ path }) => path.startsWith("/dependencies"));
  const fault = error ? (error.issues[0]?.message ?? error.message) : problem?.message;
  const specs = readSpecs(text);
  const [removing, setRemoving] = useState<string>();
  /** Each leaves the field as it is installed, so that what a failure leaves there is what is still to do. */
  const add = async (): Promise<void> => {
    let shown = text;
    for (const [index, { name, range }] of specs.entries()) {
      await mutateAsync({ method: "PUT", path: packagePath(name), body: { range } });
      const rest = specs
        .slice(index + 1)
        .map(specText)
        .join(" ");
      setText(unlessChanged(shown, rest));
      shown = rest;
    }
  };
  return (
    <Dialog
      title="Packages"
      lead="From the npm registry, for handlers to import. No install script runs."
      onClose={onClose}
    >
      <form
        className="flex gap-2"
        onSubmit={(event) => {
          event.preventDefault();
          // A failure shows below.
          add().catch(() => {});
        }}
      >
        <Input
          aria-label="Package"
          className="font-mono"
          placeholder="date-fns zod@4"
          value={text}
          onChange={({ target }) => setText(target.value)}
        />
        <Button type="submit" variant="primary" busy={isPending} disabled={specs.length === 0}>
          Add
        </Button>
      </form>
      {fault && <Notice tone="bad">{fault}</Notice>}
      <Loaded query={query}>
        {({ packages, installing }) => (
          <>
            <List>
              {packages.map((each) => (
                <li key={each.name} className="flex items-center gap-3 py-1.5 pr-1.5 pl-3 font-mono text-xs">
                  <span className="flex-1 truncate">{each.name}</span>
                  <span className="text-muted" title={each.range}>
                    {each.version ?? each.range}
                  </span>
                  <IconButton
                    icon={X}
                    label={`Remove ${each.name}`}
                    disabled={isPending}
                    onClick={() => setRemoving(each.name)}
                  />
                </li>
              ))}
            </List>
            <DialogActions>
              <p role="status" className="flex-1 self-center text-muted">
                {installing && progressText(installing)}
              </p>
              {packages.length > 0 && (
                <Button
                  title="Installs the newest versions that the ranges allow"
                  disabled={isPending}
                  onClick={() => mutate({ method: "POST", path: "packages" })}
                >
                  Update all
                </Button>
              )}
            </DialogActions>
          </>
        )}
      </Loaded>
      {removing && (
        <ConfirmDialog
          title={`Remove ${removing}?`}
          lead="The draft's code can no longer import it. Published versions keep it."
          action="Remove"
          onConfirm={() => {
            mutate({ method: "DELETE", path: packagePath(removing) });
            setRemoving(undefined);
          }}
          onClose={() => setRemoving(undefined)}
        />
      )}
    </Dialog>
  );
}
