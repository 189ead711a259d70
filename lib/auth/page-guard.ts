import { headers } from "next/headers";
import { redirect } from "next/navigation";
import { currentStudio } from "@/lib/studio/current";
import type { Person } from "./auth";

/** Each page calls this itself, because Next can render a page without its layout. */
export async function requirePerson(returnTo: string): Promise<Person> {
  const requestHeaders = await headers();
  const person = await currentStudio().auth.identify(requestHeaders);
  if (!person) redirect(returnTo === "/" ? "/sign-in" : `/sign-in?next=${encodeURIComponent(returnTo)}`);
  return person;
}

export interface ServerPageProps {
  params: Promise<{ name: string; item?: string[] }>;
}

export async function requireEditor({ params }: ServerPageProps, tab: string): Promise<void> {
  const { name, item = [] } = await params;
  await requirePerson(["/servers", name, tab, ...item].join("/"));
}
