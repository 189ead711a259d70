import { useQuery, useQueryClient } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api } from "@/components/api/client";
import { useServerData } from "@/components/api/server-data";
import type { ConnectionView, TablesView } from "@/components/api/types";
import { useServer } from "@/components/draft/draft-context";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { Select } from "@/components/ui/inputs";
import { Loaded, Loading } from "@/components/ui/states";
import { freeName } from "@/runtime/definition/names";
import { connectionsOf } from "@/runtime/definition/types";
import { ConnectForm } from "./connect-form";
import { TableBrowser } from "./table-browser";

interface DatabaseDialogProps {
  /** The variable to begin with. */
  connection?: string;
  onConnected?(variable: string): void;
  onAdded(rowId: string): void;
  onClose(): void;
}

function Body({
  known,
  connection,
  onConnected,
  onAdded,
  onClose,
}: DatabaseDialogProps & { known: ConnectionView[] }): ReactNode {
  const { name, store } = useServer();
  const client = useQueryClient();
  const newVariable = (): string => {
    const { definition } = store.getState();
    const unset = connectionsOf(definition).find((each) => each && !known.some((other) => other.name === each));
    return unset ?? freeName("DATABASE_URL", definition.env?.map((each) => each.name) ?? []);
  };
  const [variable, setVariable] = useState(() => connection || known[0]?.name || newVariable());
  const [asking, setAsking] = useState(!known.some((each) => each.name === variable));
  const queryKey = ["/tables", name, variable];
  const tables = useQuery({
    queryKey,
    queryFn: () => store.flush().then(() => api<TablesView>("GET", `/servers/${name}/databases/${variable}`)),
    enabled: !asking,
    staleTime: 5_000,
    retry: false,
  });
  if (asking) {
    const connected = (view: TablesView): void => {
      client.setQueryData(queryKey, view);
      setAsking(false);
      onConnected?.(variable);
    };
    return <ConnectForm variable={variable} onConnected={connected} />;
  }
  return (
    <>
      {known.length > 1 && (
        <Select aria-label="Database" value={variable} onChange={({ target }) => setVariable(target.value)}>
          {known.map((each) => (
            <option key={each.name}>{each.name}</option>
          ))}
        </Select>
      )}
      <Loaded query={{ ...tables, data: tables.error ? undefined : tables.data }}>
        {(view) => <TableBrowser key={variable} connection={variable} view={view} onAdded={onAdded} />}
      </Loaded>
      <DialogActions>
        <Button variant="quiet" onClick={() => setAsking(true)}>
          Change its URL
        </Button>
        <Button
          variant="quiet"
          className="mr-auto"
          onClick={() => {
            setVariable(newVariable());
            setAsking(true);
          }}
        >
          Connect another
        </Button>
        <Button variant="primary" onClick={onClose}>
          Done
        </Button>
      </DialogActions>
    </>
  );
}

/** Connects a database, tests the connection, and makes items from what it finds there. */
export function DatabaseDialog(props: DatabaseDialogProps): ReactNode {
  const query = useServerData("databases");
  return (
    <Dialog
      title="Database"
      lead="PostgreSQL, MySQL or MariaDB. What you add here can only read."
      wide
      sticky
      onClose={props.onClose}
    >
      {query.isFetchedAfterMount ? (
        <Loaded query={query}>{({ databases }) => <Body known={databases} {...props} />}</Loaded>
      ) : (
        <Loading />
      )}
    </Dialog>
  );
}
