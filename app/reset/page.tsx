import type { ReactNode } from "react";
import { ResetForm } from "@/components/auth/reset-form";
import { Card } from "@/components/shell/card";
import { currentStudio } from "@/lib/studio/current";

export const metadata = { title: "New password" };

export default async function Page({
  searchParams,
}: {
  searchParams: Promise<{ token?: string }>;
}): Promise<ReactNode> {
  const token = String((await searchParams).token ?? "");
  const link = await currentStudio().links.find(token);
  if (link?.userId) return <ResetForm token={token} email={link.label} />;
  return (
    <Card title="This link is no longer valid" lead="It has expired or has been used. Ask an admin for another." />
  );
}
