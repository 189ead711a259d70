import { useServerData } from "@/components/api/server-data";
import { useDraft } from "@/components/draft/draft-context";

/** The names that a new variable must not have. One that has left the draft may still have a value, which the live version uses. */
export function useTakenVariables(): string[] {
  const { env = [] } = useDraft().definition;
  const values = useServerData("env").data?.env ?? [];
  return [...env, ...values].map(({ name }) => name);
}
