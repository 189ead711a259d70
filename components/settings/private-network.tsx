import { type ReactNode, useState } from "react";
import { useServerData, useVersion } from "@/components/api/server-data";
import type { SettingsPatch, SettingsView } from "@/components/api/types";
import { useDraft, useServer } from "@/components/draft/draft-context";
import { Button } from "@/components/ui/button";
import { ConfirmDialog } from "@/components/ui/dialog";
import { Checkbox } from "@/components/ui/inputs";
import { List } from "@/components/ui/layout";
import { listed } from "@/components/ui/listed";
import { Notice } from "@/components/ui/states";
import { useChangeSettings } from "./use-change-settings";

/** The patch is made when the question is asked, so that it holds for exactly the hosts that are named. */
interface Question {
  title: string;
  lead: string;
  action: string;
  patch: SettingsPatch;
}

/** The hosts that an admin has approved. Approvals belong to the server, so they outlast the draft's list. */
export function PrivateNetwork({ settings: { privateNetwork, approvedHosts } }: { settings: SettingsView }): ReactNode {
  const isAdmin = useServer().role === "admin";
  const { allowedHosts = [] } = useDraft().definition;
  const liveNumber = useServerData("versions").data?.versions.find(({ live }) => live)?.number;
  const liveHosts = useVersion(liveNumber).data?.allowedHosts ?? [];
  const change = useChangeSettings();
  const [question, setQuestion] = useState<Question>();
  const unapproved = allowedHosts.filter((host) => !approvedHosts.includes(host));
  // These have a button of their own, so that approving the draft's does not bring back one that was withdrawn on purpose.
  const blockedLive = liveHosts.filter((host) => !approvedHosts.includes(host));
  const base = { approvedHosts };
  const approval = { approvedHosts: [...approvedHosts, ...unapproved], base };

  const turnOn = (): void =>
    setQuestion({
      title: "Allow the private network?",
      lead: `${unapproved.length > 0 ? `This approves ${listed(unapproved)}, even if that is on this machine or your internal network. ` : ""}From now on, each new host needs an admin's approval.`,
      action: "Allow it",
      patch: { privateNetwork: true, ...approval },
    });
  const turnOff = (): void =>
    setQuestion({
      title: "Turn off the private network?",
      lead: "Every approval is withdrawn. The live version loses its private hosts from its next call.",
      action: "Turn it off",
      patch: { privateNetwork: false },
    });
  const withdraw = (host: string): void =>
    setQuestion({
      title: `Withdraw the approval of ${host}?`,
      lead: liveHosts.includes(host)
        ? `The live version, v${liveNumber}, uses it, and is blocked from it from its next call.`
        : "The draft, and any version that you roll back to, can no longer reach it.",
      action: "Withdraw",
      patch: { approvedHosts: approvedHosts.filter((each) => each !== host), base },
    });
  const users = (host: string): string =>
    listed([
      ...(allowedHosts.includes(host) ? ["the draft"] : []),
      ...(liveHosts.includes(host) ? [`live v${liveNumber}`] : []),
    ]);

  return (
    <>
      <div className="flex flex-wrap items-start gap-3">
        <div className="min-w-56 flex-1">
          <Checkbox checked={privateNetwork} disabled={!isAdmin} onChange={privateNetwork ? turnOff : turnOn}>
            Allow the private network
          </Checkbox>
          <p className="text-muted text-xs">
            Lets these hosts be on this machine or your internal network. While it is on, a host stays blocked until an
            admin approves it.
          </p>
        </div>
        {privateNetwork && unapproved.length > 0 && isAdmin && (
          <Button variant="primary" title={listed(unapproved)} onClick={() => change(approval)}>
            Approve these hosts
          </Button>
        )}
      </div>
      {privateNetwork && blockedLive.length > 0 && (
        <Notice tone="warn">
          <div className="flex flex-wrap items-center justify-end gap-2">
            <p className="min-w-48 flex-1">
              The live version, v{liveNumber}, is blocked from {listed(blockedLive)}.
            </p>
            {isAdmin && (
              <Button
                className="text-ink"
                onClick={() => change({ approvedHosts: [...approvedHosts, ...blockedLive], base })}
              >
                Approve for the live version
              </Button>
            )}
          </div>
        </Notice>
      )}
      {approvedHosts.length > 0 && (
        <details>
          <summary className="w-fit font-medium text-muted text-xs">Approved hosts ({approvedHosts.length})</summary>
          <div className="mt-2">
            <List>
              {approvedHosts.map((host) => (
                <li key={host} className="flex flex-wrap items-center gap-x-3 py-2 pr-2 pl-4">
                  <span className="wrap-anywhere font-mono">{host}</span>
                  <span className="flex-1 text-muted text-xs">
                    {users(host) ? `Used by ${users(host)}` : "Kept for a rollback"}
                  </span>
                  <Button
                    aria-label={`Withdraw the approval of ${host}`}
                    disabled={!isAdmin}
                    onClick={() => withdraw(host)}
                  >
                    Withdraw
                  </Button>
                </li>
              ))}
            </List>
          </div>
        </details>
      )}
      {question && (
        <ConfirmDialog
          title={question.title}
          lead={question.lead}
          action={question.action}
          onConfirm={() => {
            setQuestion(undefined);
            change(question.patch);
          }}
          onClose={() => setQuestion(undefined)}
        />
      )}
    </>
  );
}
