"use client";

import clsx from "clsx";
import Link from "next/link";
import { useSelectedLayoutSegment } from "next/navigation";
import type { ReactNode } from "react";
import type { Role } from "@/components/api/types";
import { ConflictDialog } from "@/components/draft/conflict-dialog";
import { DraftProvider, useServer } from "@/components/draft/draft-context";
import { SaveStatus, UnsavedBanner } from "@/components/draft/save-status";
import { ExportButton } from "@/components/export/export-button";
import { Importer } from "@/components/import/importer";
import { Palette } from "@/components/palette/palette";
import { PublishButton } from "@/components/publish/publish-button";
import { ResumedTestDialog } from "@/components/tests/save-test-dialog";
import { Badge } from "@/components/ui/states";
import { Logo } from "./logo";

const TABS = ["Build", "Tests", "Calls", "Versions", "Store", "Connect", "Settings"];

function TopBar(): ReactNode {
  const { name, store, canEdit } = useServer();
  const segment = useSelectedLayoutSegment();
  return (
    <header className="flex h-11 shrink-0 items-center gap-2 border-b bg-panel px-3">
      <Link href="/" aria-label="All servers" title="All servers" className="rounded p-1 hover:bg-hover">
        <Logo />
      </Link>
      <h1 className="max-w-48 truncate font-semibold">{name}</h1>
      <nav aria-label="Server" className="ml-3 flex flex-1 gap-0.5">
        {TABS.map((tab) => {
          const current = segment === tab.toLowerCase();
          return (
            <Link
              key={tab}
              href={`/servers/${name}/${tab.toLowerCase()}`}
              aria-current={current ? "page" : undefined}
              className={clsx("rounded-md px-2 py-1", current ? "bg-hover font-medium" : "text-muted hover:text-ink")}
            >
              {tab}
            </Link>
          );
        })}
      </nav>
      <SaveStatus />
      <Palette tabs={TABS} />
      {canEdit && <Importer into={name} beforeRead={() => store.flush()} afterUpdate={() => store.refresh()} />}
      <ExportButton />
      {canEdit ? <PublishButton /> : <Badge>Read only</Badge>}
    </header>
  );
}

export function ServerShell({
  name,
  url,
  role,
  children,
}: {
  name: string;
  url: string;
  role: Role;
  children: ReactNode;
}): ReactNode {
  return (
    <DraftProvider name={name} url={url} role={role}>
      <div className="flex h-dvh min-w-[860px] flex-col">
        <TopBar />
        <UnsavedBanner />
        <main className="min-h-0 flex-1">{children}</main>
      </div>
      <ConflictDialog />
      {role !== "viewer" && <ResumedTestDialog />}
    </DraftProvider>
  );
}
