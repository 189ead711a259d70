import { toast } from "sonner";
import { request } from "@/components/api/client";
import type { ImportedSkills } from "@/components/api/types";
import { useServer } from "@/components/draft/draft-context";
import { useUndoable } from "@/components/draft/use-undoable";
import { skillNameOf } from "@/runtime/definition/skill-files";
import { addSkills, foldersOf } from "./skill-edits";

/** Adds the skills in a zip or a SKILL.md to the draft, and gives the id of the row to show. */
export function useImportSkills(): (file: Blob) => Promise<string> {
  const [{ store }, undoable] = [useServer(), useUndoable()];
  return async (body) => {
    const imported: ImportedSkills = await (await request("/api/v1/import/skill", { method: "POST", body })).json();
    const { rows } = store.getState();
    const edits = addSkills(rows, imported);
    const said = imported.skills.map(
      ({ folder }) => `${foldersOf(rows).includes(folder) ? "Replaced" : "Added"} the skill ${skillNameOf(folder)}`,
    );
    undoable(said.join(". "), edits);
    for (const warning of imported.warnings) toast.warning(warning, { duration: 15_000, closeButton: true });
    return edits[0]?.id as string;
  };
}
