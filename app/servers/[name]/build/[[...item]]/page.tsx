import type { ReactNode } from "react";
import { Workbench } from "@/components/workbench/workbench";
import { requireEditor, type ServerPageProps } from "@/lib/auth/page-guard";

export default async function Page(props: ServerPageProps): Promise<ReactNode> {
  await requireEditor(props, "build");
  return <Workbench />;
}
