import type { ReactNode } from "react";
import { CallsScreen } from "@/components/calls/calls-screen";
import { requirePerson } from "@/lib/api/page-guard";

export default async function Page(): Promise<ReactNode> {
  await requirePerson();
  return <CallsScreen />;
}
