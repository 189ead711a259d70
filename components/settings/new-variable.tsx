import { type ReactNode, useRef, useState } from "react";
import { ONLY_NEW, useServerAction, useServerData } from "@/components/api/server-data";
import { useServer } from "@/components/draft/draft-context";
import { Button } from "@/components/ui/button";
import { Checkbox, FieldError, Input } from "@/components/ui/inputs";
import { useUnfinished } from "@/components/ui/unfinished";
import { unlessChanged } from "@/components/ui/unless-changed";
import { envNameFault } from "@/runtime/definition/names";
import type { EnvVariable } from "@/runtime/definition/types";
import { tidied, ValueBox } from "./value-form";

export function NewVariable(): ReactNode {
  const { store } = useServer();
  const values = useServerData("env").data?.env ?? [];
  const action = useServerAction();
  // What is no name may be a pasted NAME=value.
  const [name, setName] = useUnfinished("new variable", "", (typed) => !envNameFault(typed));
  const [value, setValue] = useState("");
  const [secret, setSecret] = useState(true);
  const [fault, setFault] = useState<string>();
  /** The variable that was added here and whose value could not be saved, so that it can be tried again. */
  const unfinished = useRef<string>(undefined);
  const findFault = (env: EnvVariable[]): string | undefined => {
    if (unfinished.current === name) return undefined;
    if (env.some((each) => each.name === name)) return "There is already a variable with this name.";
    if (value && values.some((each) => each.name === name && !each.side))
      return `${name} still has a value, which the live version may use. Add it without one, and then replace that on purpose.`;
    return envNameFault(name);
  };
  const add = async (): Promise<void> => {
    // Someone else may just have added it. Without a connection, the studio still refuses to replace their value.
    await store.refresh().catch(() => {});
    const { env = [] } = store.getState().definition;
    const message = findFault(env);
    setFault(message);
    if (message) return;
    const variable = { name, secret: secret || undefined };
    store.editHead({ env: [...env.filter((each) => each.name !== name), variable] });
    unfinished.current = name;
    if (value)
      await action.mutateAsync({
        method: "PUT",
        path: `env/${name}`,
        body: { value: tidied(value) },
        headers: ONLY_NEW,
      });
    unfinished.current = undefined;
    setName(unlessChanged(name, ""));
    setValue(unlessChanged(value, ""));
  };
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        add().catch(({ message }: Error) => setFault(`Its value is not saved. ${message}`));
      }}
    >
      <div className="flex items-start gap-2 max-sm:flex-wrap">
        <div className="w-full shrink-0 sm:w-60">
          <Input
            aria-label="Variable name"
            placeholder="API_TOKEN"
            className="font-mono"
            value={name}
            onChange={({ target }) => setName(target.value.trim())}
          />
        </div>
        <ValueBox label="Variable value" secret={secret} placeholder="Value" value={value} onChange={setValue} />
        <Checkbox checked={secret} onChange={({ target }) => setSecret(target.checked)}>
          Secret
        </Checkbox>
        <Button type="submit" busy={action.isPending}>
          Add variable
        </Button>
      </div>
      <FieldError>{fault}</FieldError>
    </form>
  );
}
