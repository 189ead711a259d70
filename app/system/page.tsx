import type { ReactNode } from "react";
import { SystemScreen } from "@/components/system/system-screen";
import { requirePerson } from "@/lib/api/page-guard";

export const metadata = { title: "System" };

export default async function Page(): Promise<ReactNode> {
  return <SystemScreen person={await requirePerson("administer")} />;
}
