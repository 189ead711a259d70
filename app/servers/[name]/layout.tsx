import type { Metadata } from "next";
import type { ReactNode } from "react";
import { Moved } from "@/components/shell/moved";
import { ServerShell } from "@/components/shell/server-shell";
import { Card } from "@/components/ui/card";
import { Link } from "@/components/ui/link";
import { requirePerson } from "@/lib/api/page-guard";
import { can } from "@/lib/auth/can";
import { currentStudio } from "@/lib/studio/current";

interface Props {
  params: Promise<{ name: string }>;
}

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  return { title: (await params).name };
}

export default async function ServerLayout({ params, children }: Props & { children: ReactNode }): Promise<ReactNode> {
  const [person, { name }] = [await requirePerson(), await params];
  const server = await currentStudio().servers.find(name);
  // The pages hold nothing of the server. They read it from the API, which refuses this person too.
  if (!can(person, "read", server)) {
    return (
      <Card
        title={`${name} is limited to some editors`}
        lead="One of them, or an admin, can add you under its Settings."
      >
        <Link href="/" className="text-accent hover:underline">
          Back to the servers
        </Link>
      </Card>
    );
  }
  if (server && server.name !== name) return <Moved from={name} to={server.name} />;
  return (
    <ServerShell key={name} name={name} role={person.role} url={currentStudio().address.endpoint(name)}>
      {children}
    </ServerShell>
  );
}
