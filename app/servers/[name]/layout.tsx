import type { Metadata } from "next";
import type { ReactNode } from "react";
import { ServerShell } from "@/components/shell/server-shell";
import type { ServerPageProps } from "@/lib/auth/page-guard";
import { currentStudio } from "@/lib/studio/current";

export async function generateMetadata({ params }: ServerPageProps): Promise<Metadata> {
  return { title: (await params).name };
}

/** It holds nothing private. Each page checks the caller, and the data comes from the API. */
export default async function ServerLayout({
  params,
  children,
}: ServerPageProps & { children: ReactNode }): Promise<ReactNode> {
  const { name } = await params;
  return (
    <ServerShell key={name} name={name} url={currentStudio().address.endpoint(name)}>
      {children}
    </ServerShell>
  );
}
