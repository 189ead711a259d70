import type { Actor } from "@/lib/auth/audit";
import type { ServerRecord } from "@/lib/db/servers";
import { editHead } from "@/lib/drafts/draft-edits";
import type { Drafts } from "@/lib/drafts/drafts";
import type { Hosts } from "@/lib/settings/hosts";

/** Adds `entry` to the draft's hosts. With an `approver`, it is also approved if it needs that. */
export async function allowHost(
  { drafts, hosts }: { drafts: Drafts; hosts: Hosts },
  target: ServerRecord,
  entry: string,
  approver: Actor | undefined,
): Promise<void> {
  const { server } = await drafts.edit(
    target,
    editHead(({ allowedHosts = [] }) => ({ allowedHosts: [...new Set([...allowedHosts, entry])] })),
  );
  if (approver) await hosts.approve(server, entry, approver);
}
