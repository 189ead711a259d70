import type { ReactNode } from "react";
import { Workbench } from "@/components/workbench/workbench";
import { requirePerson } from "@/lib/api/page-guard";

export default async function Page(): Promise<ReactNode> {
  await requirePerson();
  return <Workbench />;
}
