import type { ReactNode } from "react";
import { TestsScreen } from "@/components/tests/tests-screen";
import { requirePerson } from "@/lib/api/page-guard";

export default async function Page(): Promise<ReactNode> {
  await requirePerson();
  return <TestsScreen />;
}
