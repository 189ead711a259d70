"use client";

import clsx from "clsx";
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
import { useImportSkills } from "@/components/skills/use-import-skills";
import { ResumedTestDialog } from "@/components/tests/save-test-dialog";
import { Link } from "@/components/ui/link";
import { Logo } from "@/components/ui/logo";
import { Badge } from "@/components/ui/states";
import { SignedOutBanner } from "./signed-out-banner";
import { NAV, TOP_BAR } from "./top-bar-styles";

const TABS = ["Build", "Tests", "Calls", "Versions", "Store", "Connect", "Settings"];

function TopBar(): ReactNode {
  const { name, store, canEdit } = useServer();
  const segment = useSelectedLayoutSegment();
  const importSkills = useImportSkills();
  return (
    <header className={TOP_BAR}>
      <Link href="/" aria-label="All servers" title="All servers" className="rounded p-1 hover:bg-hover">
        <Logo />
      </Link>
      <h1 className="truncate font-semibold max-md:min-w-0 max-md:flex-1 md:max-w-48">{name}</h1>
      <nav aria-label="Server" className={NAV}>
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
      {canEdit && (
        <Importer
          into={name}
          beforeRead={() => store.flush()}
          afterUpdate={() => store.refresh()}
          onSkill={importSkills}
        />
      )}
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
      <div className="flex h-dvh flex-col">
        <TopBar />
        <SignedOutBanner />
        <UnsavedBanner />
        <main className="min-h-0 flex-1 overflow-x-auto">{children}</main>
      </div>
      <ConflictDialog />
      {role !== "viewer" && <ResumedTestDialog />}
    </DraftProvider>
  );
}
