import type { ReactNode } from "react";
import { Home } from "@/components/home/home";
import { requirePerson } from "@/lib/api/page-guard";

export default async function HomePage(): Promise<ReactNode> {
  return <Home person={await requirePerson()} />;
}
