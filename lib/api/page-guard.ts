import { headers } from "next/headers";
import { redirect } from "next/navigation";
import { cache } from "react";
import { PATH_HEADER } from "@/lib/auth/address";
import { hasRole, type Person, type Role } from "@/lib/auth/roles";
import { currentStudio } from "@/lib/studio/current";

const identify = cache(async (): Promise<Person | undefined> => currentStudio().auth.identify(await headers()));

/** Each page calls this as well as its layout, because Next can render a page alone. */
export async function requirePerson(least: Role = "viewer"): Promise<Person> {
  const person = await identify();
  if (person && hasRole(person, least)) return person;
  if (person) redirect("/account");
  const path = (await headers()).get(PATH_HEADER) ?? "/";
  redirect(path === "/" ? "/sign-in" : `/sign-in?next=${encodeURIComponent(path)}`);
}
