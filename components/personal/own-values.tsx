import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api } from "@/components/api/client";
import { useStudioData } from "@/components/api/studio-data";
import type { OwnValueView } from "@/components/api/types";
import { List, Section } from "@/components/ui/layout";
import { OwnValue } from "./own-value";

export const OWN_VALUES_LEAD =
  "Tools use these to act as you. Nobody can read them: no editor, no admin and no tool's code.";

export function useOwnValues(
  server: string,
  endpoint: string,
  enabled = true,
): UseQueryResult<{ env: OwnValueView[] }> {
  const path = `/me/servers/${server}/env?endpoint=${endpoint}`;
  return useQuery({ queryKey: ["/studio", path], queryFn: () => api<{ env: OwnValueView[] }>("GET", path), enabled });
}

export function OwnValueList({
  views,
  ...shared
}: {
  views: OwnValueView[];
  endpoint?: string;
  next?: string;
  withServer?: boolean;
  onUnsaved?(name: string, isUnsaved: boolean): void;
}): ReactNode {
  return (
    <List>
      {views.map((view) => (
        <OwnValue key={`${view.server} ${view.name} ${view.terms}`} view={view} {...shared} />
      ))}
    </List>
  );
}

export function ConnectionsSection(): ReactNode {
  const views = useStudioData("me/connections").data?.connections ?? [];
  if (views.length === 0) return null;
  return (
    <Section title="Your connections" lead={OWN_VALUES_LEAD}>
      <OwnValueList views={views} withServer />
    </Section>
  );
}
