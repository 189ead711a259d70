import { headers } from "next/headers";
import { redirect } from "next/navigation";
import { cache } from "react";
import { currentStudio } from "@/lib/studio/current";
import { PATH_HEADER } from "./address";
import type { Person } from "./auth";

/** Each page calls this as well as its layout, because Next can render a page alone. */
export const requirePerson = cache(async (): Promise<Person> => {
  const requestHeaders = await headers();
  const person = await currentStudio().auth.identify(requestHeaders);
  if (person) return person;
  const path = requestHeaders.get(PATH_HEADER) ?? "/";
  redirect(path === "/" ? "/sign-in" : `/sign-in?next=${encodeURIComponent(path)}`);
});
