import { headers } from "next/headers";
import { redirect } from "next/navigation";
import { cache } from "react";
import { PATH_HEADER } from "@/lib/auth/address";
import { type Action, can } from "@/lib/auth/can";
import type { Person } from "@/lib/auth/roles";
import { currentStudio } from "@/lib/studio/current";

const identify = cache(async (): Promise<Person | undefined> => currentStudio().auth.identify(await headers()));

/** Each page calls this as well as its layout, because Next can render a page alone. */
export async function requirePerson(action: Action = "read"): Promise<Person> {
  const person = await identify();
  if (person && can(person, action)) return person;
  if (person) redirect("/account");
  const path = (await headers()).get(PATH_HEADER) ?? "/";
  redirect(path === "/" ? "/sign-in" : `/sign-in?next=${encodeURIComponent(path)}`);
}
