import type { ReactNode } from "react";
import { toast } from "sonner";
import { Button } from "@/components/ui/button";
import { packagePath, progressText, usePackageChange, usePackages } from "./use-packages";

/** The offer beside an import that does not resolve. */
export function InstallButton({ name }: { name: string }): ReactNode {
  const { mutateAsync, isPending } = usePackageChange();
  const installing = usePackages().data?.installing;
  const install = (): Promise<unknown> =>
    mutateAsync({ method: "PUT", path: packagePath(name) }).then(
      () => toast(`Installed ${name}`),
      (error: Error) => toast.error(error.message, { duration: 15_000, closeButton: true }),
    );
  return (
    <Button className="h-6 text-xs" busy={isPending} onClick={install}>
      {isPending && installing ? progressText(installing) : `Install ${name}`}
    </Button>
  );
}
