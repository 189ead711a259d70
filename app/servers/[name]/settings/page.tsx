import type { ReactNode } from "react";
import { SettingsScreen } from "@/components/settings/settings-screen";
import { requirePerson } from "@/lib/api/page-guard";

export default async function Page(): Promise<ReactNode> {
  await requirePerson();
  return <SettingsScreen />;
}
