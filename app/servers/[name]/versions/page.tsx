import type { ReactNode } from "react";
import { VersionsScreen } from "@/components/versions/versions-screen";
import { requireEditor, type ServerPageProps } from "@/lib/auth/page-guard";

export default async function Page(props: ServerPageProps): Promise<ReactNode> {
  await requireEditor(props, "versions");
  return <VersionsScreen />;
}
