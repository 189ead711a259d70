import type { ReactNode } from "react";
import { CallsScreen } from "@/components/calls/calls-screen";
import { requireEditor, type ServerPageProps } from "@/lib/auth/page-guard";

export default async function Page(props: ServerPageProps): Promise<ReactNode> {
  await requireEditor(props, "calls");
  return <CallsScreen />;
}
