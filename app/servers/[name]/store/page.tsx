import type { ReactNode } from "react";
import { StoreScreen } from "@/components/store/store-screen";
import { requirePerson } from "@/lib/api/page-guard";

export default async function Page(): Promise<ReactNode> {
  await requirePerson();
  return <StoreScreen />;
}
