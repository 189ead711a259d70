import type { ReactNode } from "react";
import { AccountScreen } from "@/components/people/account-screen";
import { requirePerson } from "@/lib/api/page-guard";
import { signInWays } from "@/lib/api/sign-in-ways";
import { currentStudio } from "@/lib/studio/current";

export const metadata = { title: "Account" };

export default async function Page({
  searchParams,
}: {
  searchParams: Promise<{ error?: string }>;
}): Promise<ReactNode> {
  const person = await requirePerson("use-account");
  const [ways, { people }] = [await signInWays((await searchParams).error), currentStudio()];
  return <AccountScreen person={person} ways={ways} account={await people.account(person)} />;
}
