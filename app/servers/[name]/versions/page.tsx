import type { ReactNode } from "react";
import { VersionsScreen } from "@/components/versions/versions-screen";
import { requirePerson } from "@/lib/api/page-guard";

export default async function Page(): Promise<ReactNode> {
  await requirePerson();
  return <VersionsScreen />;
}
