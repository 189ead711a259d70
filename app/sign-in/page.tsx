import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { SignInForm } from "@/components/auth/sign-in-form";
import { nextPage } from "@/lib/api/next-page";
import { signInWays } from "@/lib/api/sign-in-ways";
import { currentStudio } from "@/lib/studio/current";

export const metadata = { title: "Sign in" };

export default async function SignInPage({
  searchParams,
}: {
  searchParams: Promise<{ next?: string; error?: string }>;
}): Promise<ReactNode> {
  const { next, error } = await searchParams;
  if (await currentStudio().links.needsSetup()) redirect("/setup");
  return <SignInForm next={nextPage(next)} ways={await signInWays(error)} />;
}
