import clsx from "clsx";
import type { ReactNode } from "react";
import { toast } from "sonner";
import type { CallEntry, SourceLocation } from "@/components/api/types";
import { useDraft, useServer } from "@/components/draft/draft-context";
import { locationHref } from "@/components/items/links";
import { Button } from "@/components/ui/button";
import { Link } from "@/components/ui/link";
import { TONES } from "@/components/ui/states";
import { parseAllowedHost } from "@/runtime/definition/hosts";
import { OUTCOME_STYLES } from "./outcomes";
import { TextBlock } from "./result-view";

function SettingsLink({ children }: { children: ReactNode }): ReactNode {
  return (
    <Link href={`/servers/${useServer().name}/settings`} className="block text-accent hover:underline">
      {children}
    </Link>
  );
}

function BlockedHostStep({ blocked }: { blocked: string }): ReactNode {
  const { store } = useServer();
  const { allowedHosts = [] } = useDraft().definition;
  const host = blocked.replace(/:(80|443)$/, "");
  if (allowedHosts.includes(host) || !parseAllowedHost(host)) {
    return <SettingsLink>{host} is in the draft's hosts. If it is private, approve it in Settings.</SettingsLink>;
  }
  const allow = (): void => {
    store.editHead({ allowedHosts: [...allowedHosts, host] });
    toast(`Added ${host} to the draft's allowed hosts`);
  };
  return <Button onClick={allow}>Allow {host}</Button>;
}

interface FailureProps {
  entry: CallEntry;
  /** Opens a line without leaving the page. Without it, a line is a link to the workbench. */
  onShow?(location: SourceLocation): void;
}

/** Why a call failed, where in the author's code, and what to do next. */
export function Failure({ entry: { outcome, error, endpoint }, onShow }: FailureProps): ReactNode {
  const { name } = useServer();
  const { rows } = useDraft();
  const { label, tone, icon: Icon, next } = OUTCOME_STYLES[outcome];
  return (
    <div role="alert" className="overflow-hidden rounded-md border bg-page">
      <p className={clsx("flex items-center gap-1.5 px-3 py-1.5 font-medium", TONES[tone])}>
        <Icon size={14} /> {label}
      </p>
      <div className="space-y-2 p-3">
        <TextBlock text={error?.message ?? ""} />
        <ol className="font-mono text-xs leading-5 empty:hidden">
          {error?.stack.map((frame, index) => {
            const text = `${frame.file}:${frame.line}:${frame.column}`;
            const href = locationHref(name, rows, frame);
            return (
              // biome-ignore lint/suspicious/noArrayIndexKey: a recursive call repeats its frame
              <li key={index} className="wrap-anywhere text-muted">
                at {frame.name && `${frame.name} `}
                {href ? (
                  <Link
                    href={href}
                    title={endpoint === "draft" ? undefined : "Opens the draft, which may have changed since"}
                    className="text-accent underline"
                    onClick={(event) => {
                      if (onShow) event.preventDefault();
                      onShow?.(frame);
                    }}
                  >
                    {text}
                  </Link>
                ) : (
                  text
                )}
              </li>
            );
          })}
        </ol>
        {next && <p className="text-muted">{next}</p>}
        {outcome === "timeout" && <SettingsLink>Change the time limit in Settings</SettingsLink>}
        {error?.host && <BlockedHostStep blocked={error.host} />}
      </div>
    </div>
  );
}
