import { api } from "@/components/api/client";
import type { EnvValueView } from "@/components/api/types";
import { useServer } from "@/components/draft/draft-context";

/**
 * Gives a function that asks the studio for the names that a new variable must not have, since someone else may just have
 * taken one. A variable that has left the draft may still have a value, which the live version uses.
 */
export function useTakenVariables(): () => Promise<string[]> {
  const { name, store } = useServer();
  return async () => {
    const [values] = await Promise.all([api<{ env: EnvValueView[] }>("GET", `/servers/${name}/env`), store.refresh()]);
    return [...(store.getState().definition.env ?? []), ...values.env].map((each) => each.name);
  };
}
