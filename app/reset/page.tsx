import type { ReactNode } from "react";
import { ResetForm } from "@/components/auth/reset-form";
import { SpentLink } from "@/components/auth/spent-link";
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
  return <SpentLink used="have set your password" />;
}
