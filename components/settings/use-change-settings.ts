import { toast } from "sonner";
import { useServerAction } from "@/components/api/server-data";
import type { SettingsPatch } from "@/components/api/types";

/** These are called for the latest change alone, once the settings have been read again. */
interface Afterwards {
  onSaved?(): void;
  onSettled?(): void;
}

export function useChangeSettings(): (patch: SettingsPatch, afterwards?: Afterwards) => void {
  const { mutate } = useServerAction();
  return (body, { onSaved, onSettled } = {}) =>
    mutate(
      { method: "PATCH", path: "settings", body },
      {
        onSuccess() {
          toast("Saved. It applies to the next call.");
          onSaved?.();
        },
        onSettled,
      },
    );
}
