import type { ReactNode } from "react";
import { AuditScreen } from "@/components/people/audit-screen";
import { requirePerson } from "@/lib/api/page-guard";

export const metadata = { title: "Audit trail" };

export default async function Page(): Promise<ReactNode> {
  return <AuditScreen person={await requirePerson("administer")} />;
}
