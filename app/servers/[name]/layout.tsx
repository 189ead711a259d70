import type { Metadata } from "next";
import type { ReactNode } from "react";
import { ServerShell } from "@/components/shell/server-shell";
import { requirePerson } from "@/lib/api/page-guard";
import { currentStudio } from "@/lib/studio/current";

interface Props {
  params: Promise<{ name: string }>;
}

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  return { title: (await params).name };
}

export default async function ServerLayout({ params, children }: Props & { children: ReactNode }): Promise<ReactNode> {
  const { role } = await requirePerson();
  const { name } = await params;
  return (
    <ServerShell key={name} name={name} role={role} url={currentStudio().address.endpoint(name)}>
      {children}
    </ServerShell>
  );
}
