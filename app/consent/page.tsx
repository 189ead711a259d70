import type { ReactNode } from "react";
import { ConsentForm } from "@/components/auth/consent-form";
import { Card } from "@/components/ui/card";
import { requirePerson } from "@/lib/api/page-guard";
import { currentStudio } from "@/lib/studio/current";

export const metadata = { title: "Connect a client" };

// By their codes, since anyone can write a link with any description in it.
const REASONS = new Map([
  [
    "invalid_target",
    "The client did not name a server here that uses OAuth. Check the URL that you gave it, and the server's access setting.",
  ],
  ["invalid_client", "The studio does not know this client. Remove the connection in the client, and add it again."],
  [
    "client_metadata",
    "This client names itself by a web address, and the studio could not fetch a valid document from there. If the studio has no direct internet access, an admin can set HTTPS_PROXY, or set MORTISE_CLIENT_METADATA=off so that clients register instead.",
  ],
  ["invalid_redirect", "The client asked to return to an address that it has not registered."],
]);

export default async function Page({
  searchParams,
}: {
  searchParams: Promise<Record<string, string | string[]>>;
}): Promise<ReactNode> {
  const query = new URLSearchParams(
    Object.entries(await searchParams).flatMap(([key, values]) => [values].flat().map((value) => [key, value])),
  );
  const refusal = (
    <Card
      title="This client cannot connect"
      lead={REASONS.get(query.get("error") ?? "") ?? "Its request is not valid. Connect again from the client."}
    />
  );
  if (query.has("error")) return refusal;
  const person = await requirePerson("use-account");
  const request = await currentStudio().oauth.consentRequest(query, person);
  return request ? <ConsentForm request={request} person={await currentStudio().people.get(person.id)} /> : refusal;
}
