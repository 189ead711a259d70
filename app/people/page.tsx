import type { ReactNode } from "react";
import { PeopleScreen } from "@/components/people/people-screen";
import { requirePerson } from "@/lib/api/page-guard";
import { currentStudio } from "@/lib/studio/current";

export const metadata = { title: "People" };

export default async function Page(): Promise<ReactNode> {
  return <PeopleScreen person={await requirePerson("administer")} hasSso={currentStudio().sso !== undefined} />;
}
