import type { ReactNode } from "react";
import { JoinForm } from "@/components/auth/join-form";
import { SpentLink } from "@/components/auth/spent-link";
import { currentStudio } from "@/lib/studio/current";

export const metadata = { title: "Join" };

export default async function Page({
  searchParams,
}: {
  searchParams: Promise<{ token?: string }>;
}): Promise<ReactNode> {
  const token = String((await searchParams).token ?? "");
  const link = await currentStudio().links.find(token);
  if (link?.role)
    return (
      <JoinForm
        route="join"
        token={token}
        email={link.email ?? undefined}
        lead={`You are invited, with the role of ${link.role}.`}
      />
    );
  return <SpentLink used="have made your account" />;
}
