import { X } from "lucide-react";
import type { ReactNode } from "react";
import type { CallEntry } from "@/components/api/types";
import { ConsoleLines } from "@/components/results/console-lines";
import { Failure } from "@/components/results/failure";
import { formatDuration } from "@/components/results/outcomes";
import { countOf, Requests } from "@/components/results/requests";
import { indented, TextBlock } from "@/components/results/result-view";
import { IconButton } from "@/components/ui/button";
import { PaneHeader } from "@/components/ui/layout";
import { Notice } from "@/components/ui/states";
import { CallActions } from "./call-actions";
import { nameOf } from "./call-list";
import { CallTiming } from "./call-timing";

function Part({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <div>
      <h3 className="mb-1 font-medium text-muted text-xs">{title}</h3>
      <div className="overflow-hidden rounded-md border bg-page">{children}</div>
    </div>
  );
}

export function CallDetail({ call, onClose }: { call: CallEntry; onClose(): void }): ReactNode {
  const json = (title: string, text: string | undefined): ReactNode =>
    text && (
      <Part title={title}>
        <div className="px-4 py-2">
          <TextBlock text={indented(text)} />
        </div>
      </Part>
    );
  return (
    <>
      <PaneHeader title={<span className="font-mono">{nameOf(call)}</span>}>
        <span className="truncate text-muted text-xs">{[call.method, call.client].filter(Boolean).join(" · ")}</span>
        <IconButton icon={X} label="Back to the charts" onClick={onClose} />
      </PaneHeader>
      <div className="space-y-3 overflow-y-auto p-4">
        {/* The list has no room for these on a phone. */}
        <p className="text-muted sm:hidden">
          {call.caller.name ?? call.caller.id} · {call.version === null ? "draft" : `v${call.version}`} ·{" "}
          {formatDuration(call.durationMs)}
        </p>
        <CallActions call={call} />
        {call.ranAs && (
          <Notice>
            {call.caller.name} ran it as {call.ranAs.email ?? "someone unverified"}
            {call.ranAs.groups?.length ? `, in ${call.ranAs.groups.join(", ")}` : ""}.
          </Notice>
        )}
        {call.personal && call.withoutPayloads && (
          <Notice>It acted as its caller, so its arguments, result and requests are not kept.</Notice>
        )}
        {call.count && (
          <Notice>It stands for {call.count.toLocaleString("en")} such refusals, within a few seconds.</Notice>
        )}
        {call.error && <Failure entry={call} />}
        {json("Arguments", call.arguments)}
        {call.timing && (
          <Part title={`Time, ${formatDuration(call.durationMs)} in all`}>
            <CallTiming call={call} />
          </Part>
        )}
        {countOf(call) > 0 && (
          <Part title="Requests">
            <Requests rounds={[call]} />
          </Part>
        )}
        {json("Result", call.result)}
        <Part title="Console">
          <ConsoleLines lines={call.console} />
        </Part>
      </div>
    </>
  );
}
