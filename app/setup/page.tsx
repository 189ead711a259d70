import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { SetupForm } from "@/components/auth/setup-form";
import { Card } from "@/components/shell/card";
import { currentStudio } from "@/lib/studio/current";

export const metadata = { title: "Set up" };

export default async function SetupPage({
  searchParams,
}: {
  searchParams: Promise<{ token?: string }>;
}): Promise<ReactNode> {
  const token = String((await searchParams).token ?? "");
  const { auth } = currentStudio();
  if (!(await auth.needsSetup())) redirect("/");
  if (auth.isSetupToken(token)) return <SetupForm token={token} />;
  return (
    <Card
      title={token ? "This link is no longer valid" : "Create the first admin"}
      lead="Open the one-time link that Mortise printed in its terminal. Each start prints a new one."
    />
  );
}
