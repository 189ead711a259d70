import { explainRefusal } from "@/lib/sso/refusals";
import { currentStudio } from "@/lib/studio/current";

/** `error` is the code that a failed single sign-on left in the page's query. */
export async function signInWays(error: unknown): Promise<{ sso: boolean; passwords: boolean; refusal?: string }> {
  const { sso, standing } = currentStudio();
  const refusal = error === undefined ? undefined : explainRefusal(String(error));
  return { sso: sso !== undefined, passwords: await standing.allowsPasswords(), refusal };
}
