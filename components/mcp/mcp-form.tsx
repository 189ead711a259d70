import { RefreshCw } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useDraft, useServer } from "@/components/draft/draft-context";
import type { ItemRow } from "@/components/draft/edits";
import { KeepOnly } from "@/components/http/request-tabs";
import { useSetHandler } from "@/components/items/use-set-handler";
import { Button } from "@/components/ui/button";
import { Field, Input, Select } from "@/components/ui/inputs";
import { Link } from "@/components/ui/link";
import { own } from "@/runtime/definition/json";
import { ITEM_NOUNS, type McpHandler } from "@/runtime/definition/types";
import { McpDialog } from "./mcp-dialog";

const LABELS = { tool: "Its tool", resource: "Its URI or template", prompt: "Its prompt" };

export function McpForm({ row, handler }: { row: ItemRow; handler: McpHandler }): ReactNode {
  const [{ name }, { apis = {} }, set] = [useServer(), useDraft().definition, useSetHandler(row)];
  const [checking, setChecking] = useState(false);
  const [noun, renamed] = [ITEM_NOUNS[row.kind], Object.entries(handler.inputs ?? {})];
  return (
    <div className="h-full space-y-3 overflow-y-auto px-4 py-3">
      <div className="flex flex-wrap items-end gap-3">
        <Field label="MCP server" className="w-36">
          {(id) => (
            <Select
              id={id}
              className="w-full"
              value={handler.api}
              onChange={({ target }) => set({ api: target.value })}
            >
              {[...new Set([...Object.keys(apis), handler.api])].map((each) => (
                <option key={each}>{each}</option>
              ))}
            </Select>
          )}
        </Field>
        <Field label={LABELS[noun]} className="min-w-40 flex-1">
          {(id) => (
            <Input
              id={id}
              className="font-mono"
              value={handler[noun] ?? ""}
              onChange={({ target }) => set({ [noun]: target.value })}
            />
          )}
        </Field>
        <Button icon={RefreshCw} disabled={!own(apis, handler.api)} onClick={() => setChecking(true)}>
          Check for changes
        </Button>
      </div>
      <p className="wrap-anywhere text-muted text-xs">
        It is at <span className="font-mono">{own(apis, handler.api)?.baseUrl}</span>, and its sign-in is under{" "}
        <Link href={`/servers/${name}/settings`} className="text-accent underline">
          Settings
        </Link>
        . {renamed.map(([theirs, ours]) => `The input ${ours} is sent as ${theirs}.`).join(" ")}
      </p>
      {row.kind === "tools" && <KeepOnly value={handler.select} onChange={(select) => set({ select })} />}
      {checking && <McpDialog api={handler.api} onClose={() => setChecking(false)} />}
    </div>
  );
}
