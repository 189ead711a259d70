import { useMutation } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { type ReactNode, useRef } from "react";
import { toast } from "sonner";
import { ApiError, api, request } from "@/components/api/client";
import type { ServerSummary } from "@/components/api/types";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { List } from "@/components/ui/layout";
import { limits, mebibytes } from "@/runtime/definition/limits";
import { ImportDialog, type Imported } from "./import-dialog";
import { useFileDrop } from "./use-file-drop";

interface ImporterProps {
  /** The open server, and what its editor must do around an import. */
  into?: string;
  beforeRead?(): Promise<void>;
  afterUpdate?(): Promise<void>;
  /** Takes what turns out to be a skill. */
  onSkill?(file: File): Promise<unknown>;
}

async function read(file: File): Promise<Imported> {
  if (file.size > limits.definitionBytes) {
    const message = `The file is larger than the limit of ${mebibytes(limits.definitionBytes)}. Leave node_modules out of it.`;
    throw new ApiError(413, { message });
  }
  const bytes = await file.arrayBuffer().catch(() => {
    throw new ApiError(400, { message: "This cannot be read as a file." });
  });
  const answer = await (await request("/api/v1/import/package", { method: "POST", body: bytes })).json();
  return { fileName: file.name, ...answer, ...(await api<{ servers: ServerSummary[] }>("GET", "/servers")) };
}

/** The Import button. It also takes a file that is dropped anywhere on the page. */
export function Importer({ into, beforeRead, afterUpdate, onSkill }: ImporterProps): ReactNode {
  const router = useRouter();
  const picker = useRef<HTMLInputElement>(null);
  const { mutate, reset, data, error, isPending } = useMutation<Imported | undefined, ApiError, File | Promise<File>>({
    async mutationFn(given) {
      const file = await Promise.resolve(given).catch(({ message }) => Promise.reject(new ApiError(400, { message })));
      await beforeRead?.();
      return read(file).catch(async (fault: ApiError) => {
        if (!onSkill || !("isSkill" in fault.details)) throw fault;
        return void (await onSkill(file));
      });
    },
  });
  const over = useFileDrop(mutate);
  const done = async (name: string): Promise<void> => {
    if (name === into) await afterUpdate?.();
    else router.push(`/servers/${name}/build`);
    toast(`Imported into ${name}`);
    reset();
  };
  return (
    <>
      <Button
        data-command="Import"
        busy={isPending}
        title="A tarball, a zip or a definition. You can also drop one on the page."
        onClick={() => picker.current?.click()}
      >
        Import
      </Button>
      <input
        ref={picker}
        type="file"
        hidden
        accept=".tgz,.gz,.tar,.zip,.mcpb,.json"
        onChange={({ target }) => {
          if (target.files?.[0]) mutate(target.files[0]);
          target.value = "";
        }}
      />
      {over && (
        <div className="pointer-events-none fixed inset-3 z-50 grid place-items-center rounded-xl border-2 border-accent border-dashed bg-page/90 font-medium text-base">
          Drop a tarball, a zip, a folder or a definition to import it
        </div>
      )}
      {data && <ImportDialog imported={data} into={into} onDone={done} onClose={reset} />}
      {error && (
        <Dialog
          title="Not imported"
          lead={error.issues.length > 0 ? "Nothing has changed. Fix this, then import it again." : error.message}
          onClose={reset}
        >
          <div className="max-h-72 overflow-y-auto">
            <List>
              {error.issues.map(({ path, message }) => (
                <li key={path + message} className="wrap-anywhere px-3 py-2">
                  <span className="font-mono text-muted text-xs">{path}</span> {message}
                </li>
              ))}
            </List>
          </div>
        </Dialog>
      )}
    </>
  );
}
