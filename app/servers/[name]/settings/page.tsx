import type { ReactNode } from "react";
import { SettingsScreen } from "@/components/settings/settings-screen";
import { requireEditor, type ServerPageProps } from "@/lib/auth/page-guard";

export default async function Page(props: ServerPageProps): Promise<ReactNode> {
  await requireEditor(props, "settings");
  return <SettingsScreen />;
}
