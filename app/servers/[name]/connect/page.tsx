import type { ReactNode } from "react";
import { ConnectScreen } from "@/components/connect/connect-screen";
import { requireEditor, type ServerPageProps } from "@/lib/auth/page-guard";

export default async function Page(props: ServerPageProps): Promise<ReactNode> {
  await requireEditor(props, "connect");
  return <ConnectScreen />;
}
