import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { type ReactNode, useState } from "react";
import { type ApiError, request } from "@/components/api/client";
import { useServerData } from "@/components/api/server-data";
import { useDraft, useServer } from "@/components/draft/draft-context";
import { Button } from "@/components/ui/button";
import { ChoiceCards } from "@/components/ui/choice-cards";
import { Copyable } from "@/components/ui/copy";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { Field, FieldError, Input, Select } from "@/components/ui/inputs";
import { Notice } from "@/components/ui/states";
import {
  commandName,
  defaultIdentity,
  packageNameFault,
  packageVersionFault,
} from "@/runtime/definition/package-identity";

const FORMATS = [
  { format: "npm", label: "npm package", hint: "A tarball that installs and runs with no network." },
  { format: "folder", label: "Project", hint: "A file for each item, to review, build and keep in git." },
  { format: "mcpb", label: "Claude Desktop", hint: "A bundle that installs with one click." },
  { format: "json", label: "Definition", hint: "One JSON file, for another studio." },
] as const;

/** Returns the file's name. Fetched first, so that a refusal shows in the dialog instead of replacing the page. */
async function download(url: string): Promise<string> {
  const response = await request(url, {});
  const name = /filename="(.*)"/.exec(response.headers.get("content-disposition") ?? "")?.[1] ?? "export";
  const link = Object.assign(document.createElement("a"), {
    href: URL.createObjectURL(await response.blob()),
    download: name,
  });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  return name;
}

function NextStep({ file, command }: { file: string; command: string }): ReactNode {
  if (file.endsWith(".tgz"))
    return <Copyable label="Next step" text={`npm install --global ./${file}\n${command} --help`} />;
  if (file.endsWith(".zip"))
    return (
      <Copyable label="Next step" text={`unzip ${file} -d ${command} && cd ${command}\nnpm install && npm test`} />
    );
  return (
    <Notice tone="good">
      {file.endsWith(".mcpb")
        ? `Open ${file} with Claude Desktop to install it.`
        : `Drop ${file} on any studio to import it.`}
    </Notice>
  );
}

export function ExportDialog({ onClose }: { onClose(): void }): ReactNode {
  const { name, store } = useServer();
  const { definition } = useDraft();
  const versions = useServerData("versions").data?.versions ?? [];
  const [choice, setChoice] = useState<(typeof FORMATS)[number]>(FORMATS[0]);
  const [identity, setIdentity] = useState(() => defaultIdentity(definition));
  const [source, setSource] = useState("");
  const isPackage = choice.format !== "json";
  const faults = isPackage
    ? { name: packageNameFault(identity.name), version: packageVersionFault(identity.version) }
    : {};
  const {
    mutate,
    reset,
    data: file,
    error,
    isPending,
  } = useMutation<string, ApiError>({
    async mutationFn() {
      await store.flush();
      const query = new URLSearchParams({
        format: choice.format,
        ...(source && { version: source }),
        ...(isPackage && { packageName: identity.name, packageVersion: identity.version }),
      });
      return download(`/api/v1/servers/${name}/export?${query}`);
    },
  });
  const identityField = (label: string, key: "name" | "version"): ReactNode => (
    <Field label={label}>
      {(id) => (
        <>
          <Input
            id={id}
            className="font-mono disabled:opacity-50"
            disabled={!isPackage}
            value={identity[key]}
            aria-invalid={faults[key] !== undefined}
            onChange={({ target }) => setIdentity({ ...identity, [key]: target.value.trim() })}
          />
          <FieldError>{faults[key]}</FieldError>
        </>
      )}
    </Field>
  );
  return (
    <Dialog
      title={`Export ${name}`}
      lead="An export holds no variable's value, and runs without the sandbox."
      wide
      onClose={onClose}
    >
      <form
        className="space-y-4"
        onChange={reset}
        onSubmit={(event) => {
          event.preventDefault();
          mutate();
        }}
      >
        <ChoiceCards label="Format" choices={FORMATS} value={choice} onChange={setChoice} />
        <div className="grid grid-cols-[2fr_1fr_1fr] gap-3">
          {identityField("Package name", "name")}
          {identityField("Package version", "version")}
          <Field label="From">
            {(id) => (
              <Select id={id} className="w-full" value={source} onChange={({ target }) => setSource(target.value)}>
                <option value="">The draft</option>
                {versions.map(({ number, live }) => (
                  <option key={number} value={number}>
                    v{number}
                    {live && " (live)"}
                  </option>
                ))}
              </Select>
            )}
          </Field>
        </div>
        {error && (
          <Notice tone="bad">
            {error.code === "cannot_build" && error.issues[0]
              ? `The draft has errors, so it can leave only as a project or a definition. ${error.issues[0].message}`
              : error.message}
          </Notice>
        )}
        {file && <NextStep file={file} command={commandName(identity)} />}
        <DialogActions>
          <Button
            type="submit"
            variant="primary"
            icon={Download}
            busy={isPending}
            disabled={Boolean(faults.name || faults.version)}
          >
            Download
          </Button>
        </DialogActions>
      </form>
    </Dialog>
  );
}
