import { X } from "lucide-react";
import type { ReactNode } from "react";
import { useProblems } from "@/components/api/server-data";
import { Button, IconButton } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { Input } from "@/components/ui/inputs";
import { List } from "@/components/ui/layout";
import { Loaded, Notice } from "@/components/ui/states";
import { useUnfinished } from "@/components/ui/unfinished";
import { unlessChanged } from "@/components/ui/unless-changed";
import { packagePath, progressText, usePackageChange, usePackages } from "./use-packages";

/** People paste the command from a package's README. */
function readSpec(typed: string): { name: string; range?: string } {
  const [, name = "", range] =
    /^(@?[^@]*)(?:@(.+))?$/s.exec(typed.trim().replace(/^(\$ )?(npm|pnpm|yarn|bun) (install|i|add)( -\S+)* /, "")) ??
    [];
  return { name, range };
}

export function PackagesDialog({ onClose }: { onClose(): void }): ReactNode {
  const query = usePackages();
  const { mutate, error, isPending } = usePackageChange();
  const [text, setText] = useUnfinished("new package", "");
  const problem = useProblems().find(({ path }) => path.startsWith("/dependencies"));
  const fault = error ? (error.issues[0]?.message ?? error.message) : problem?.message;
  const { name, range } = readSpec(text);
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
          mutate(
            { method: "PUT", path: packagePath(name), body: { range } },
            { onSuccess: () => setText(unlessChanged(text, "")) },
          );
        }}
      >
        <Input
          aria-label="Package"
          className="font-mono"
          placeholder="date-fns, or zod@4"
          value={text}
          onChange={({ target }) => setText(target.value)}
        />
        <Button type="submit" variant="primary" busy={isPending} disabled={name === ""}>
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
                    onClick={() => mutate({ method: "DELETE", path: packagePath(each.name) })}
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
    </Dialog>
  );
}
