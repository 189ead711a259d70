import type { ReactNode } from "react";
import { AccountScreen } from "@/components/people/account-screen";
import { requirePerson } from "@/lib/api/page-guard";

export const metadata = { title: "Account" };

export default async function Page(): Promise<ReactNode> {
  return <AccountScreen person={await requirePerson("member")} />;
}
