import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { JoinForm } from "@/components/auth/join-form";
import { Card } from "@/components/ui/card";
import { currentStudio } from "@/lib/studio/current";

export const metadata = { title: "Set up" };

export default async function SetupPage({
  searchParams,
}: {
  searchParams: Promise<{ token?: string }>;
}): Promise<ReactNode> {
  const token = String((await searchParams).token ?? "");
  const { links } = currentStudio();
  if (!(await links.needsSetup())) redirect("/");
  if (links.isSetupToken(token))
    return <JoinForm route="setup" token={token} lead="Create the admin account. It is stored on this machine only." />;
  return (
    <Card
      title={token ? "This link is no longer valid" : "Create the first admin"}
      lead="Open the one-time link that Mortise printed in its terminal. Each start prints a new one."
    />
  );
}
