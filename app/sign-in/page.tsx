import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { SignInForm } from "@/components/auth/sign-in-form";
import { currentStudio } from "@/lib/studio/current";

export const metadata = { title: "Sign in" };

export default async function SignInPage({
  searchParams,
}: {
  searchParams: Promise<{ next?: string }>;
}): Promise<ReactNode> {
  const next = String((await searchParams).next ?? "");
  if (await currentStudio().links.needsSetup()) redirect("/setup");
  // Only one of our own pages, so that the link cannot send someone to another site.
  return (
    <SignInForm
      next={
        /^\/(servers\/|people$|audit$|system$|account$|consent\?|api\/auth\/oauth2\/authorize\?)/.test(next)
          ? next
          : "/"
      }
    />
  );
}
