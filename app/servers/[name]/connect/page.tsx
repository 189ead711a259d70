import type { ReactNode } from "react";
import { ConnectScreen } from "@/components/connect/connect-screen";
import { requirePerson } from "@/lib/api/page-guard";

export default async function Page(): Promise<ReactNode> {
  await requirePerson();
  return <ConnectScreen />;
}
