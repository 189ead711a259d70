import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { ConnectCard, SomeoneElsesLink } from "@/components/personal/connect-card";
import { nextPage } from "@/lib/api/next-page";
import { requirePerson } from "@/lib/api/page-guard";
import { currentStudio } from "@/lib/studio/current";

export const metadata = { title: "Connect your accounts" };

interface PageProps {
  params: Promise<{ name: string }>;
  searchParams: Promise<Partial<Record<"for" | "endpoint" | "error" | "next", string>>>;
}

export default async function Page({ params, searchParams }: PageProps): Promise<ReactNode> {
  const [person, { servers, connectLinks }, query] = [
    await requirePerson("use-account"),
    currentStudio(),
    await searchParams,
  ];
  const server = await servers.find((await params).name);
  if (!server) notFound();
  const endpoint =
    query.for === undefined
      ? query.endpoint === "draft"
        ? "draft"
        : "live"
      : connectLinks.read(server, person.id, String(query.for));
  if (!endpoint) return <SomeoneElsesLink name={person.name} />;
  return (
    <ConnectCard
      server={server.name}
      endpoint={endpoint}
      error={query.error && String(query.error)}
      next={query.next && nextPage(query.next)}
    />
  );
}
