import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { api } from "@/components/api/client";
import { useServer } from "@/components/draft/draft-context";
import { useMonaco } from "@/components/editor/monaco";
import { usePackages } from "./use-packages";

/** Gives Monaco the types of the draft's packages. */
export function usePackageTypes(): void {
  const { name } = useServer();
  const { data: monaco } = useMonaco();
  const installed =
    usePackages().data?.packages.flatMap((each) => (each.version ? [`${each.name}@${each.version}`] : [])) ?? [];
  const { data } = useQuery({
    queryKey: ["/package-types", name, installed],
    queryFn: () => api<{ files: Record<string, string> }>("GET", `/servers/${name}/package-types`),
    enabled: installed.length > 0,
    staleTime: "static",
    placeholderData: keepPreviousData,
    structuralSharing: false,
  });
  useEffect(() => {
    if (!monaco || !data) return;
    const added = [monaco.typescript.typescriptDefaults, monaco.typescript.javascriptDefaults].flatMap((defaults) =>
      Object.entries(data.files).map(([path, text]) => defaults.addExtraLib(text, `file:///${path}`)),
    );
    return () => {
      for (const lib of added) lib.dispose();
    };
  }, [monaco, data]);
}
