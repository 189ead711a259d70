"use client";

import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { api } from "@/components/api/client";
import { useServerData } from "@/components/api/server-data";
import { useServer } from "@/components/draft/draft-context";
import { EditorsOnly } from "@/components/draft/editors-only";
import { ApisSection } from "@/components/http/apis-section";
import { Button } from "@/components/ui/button";
import { ConfirmDialog } from "@/components/ui/dialog";
import { Screen, Section } from "@/components/ui/layout";
import { Loaded } from "@/components/ui/states";
import { AccessSection } from "./access-section";
import { AlertSection } from "./alert-section";
import { EditorsSection } from "./editors-section";
import { EnvSection } from "./env-section";
import { HostsSection } from "./hosts-section";
import { NameSection } from "./name-section";

function DeleteSection(): ReactNode {
  const { name, store } = useServer();
  const [router, client] = [useRouter(), useQueryClient()];
  const [asking, setAsking] = useState(false);
  const remove = useMutation({
    mutationFn: () => api("DELETE", `/servers/${name}`),
    onSuccess() {
      store.discard();
      client.removeQueries({ queryKey: [name] });
      router.push("/");
    },
    onError: (error) => void toast.error(error.message),
  });
  return (
    <Section title="Delete this server" lead="Its draft, versions, keys, values and call log go with it.">
      <Button variant="danger" onClick={() => setAsking(true)}>
        Delete {name}
      </Button>
      {asking && (
        <ConfirmDialog
          title={`Delete ${name}?`}
          lead="Its URL stops answering at once. This cannot be undone."
          action="Delete server"
          busy={remove.isPending || remove.isSuccess}
          onConfirm={() => remove.mutate()}
          onClose={() => setAsking(false)}
        />
      )}
    </Section>
  );
}

export function SettingsScreen(): ReactNode {
  return (
    <Screen>
      <EditorsOnly className="min-w-0 space-y-10">
        <EnvSection />
        <ApisSection />
        <Loaded query={useServerData("settings")}>
          {(settings) => (
            <>
              <HostsSection settings={settings} />
              <AccessSection settings={settings} />
              <EditorsSection saved={settings.editors} />
            </>
          )}
        </Loaded>
        <AlertSection />
        <NameSection />
        <DeleteSection />
      </EditorsOnly>
    </Screen>
  );
}
