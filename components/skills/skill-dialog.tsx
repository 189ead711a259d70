import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useRef } from "react";
import { useServer } from "@/components/draft/draft-context";
import { zipPicked } from "@/components/import/folders";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { Notice } from "@/components/ui/states";
import { newSkill } from "./skill-edits";
import { useImportSkills } from "./use-import-skills";

export function SkillDialog({ onClose, onAdded }: { onClose(): void; onAdded(id: string): void }): ReactNode {
  const [{ store }, importSkills] = [useServer(), useImportSkills()];
  const [folderPicker, filePicker] = [useRef<HTMLInputElement>(null), useRef<HTMLInputElement>(null)];
  const show = (id: string): void => {
    onClose();
    onAdded(id);
  };
  const { mutate, error, isPending } = useMutation({
    mutationFn: async (files: File[]) =>
      importSkills(files[0]?.webkitRelativePath ? await zipPicked(files) : (files[0] as File)),
    onSuccess: show,
  });
  const pick = ({ target }: { target: HTMLInputElement }): void => {
    if (target.files?.length) mutate([...target.files]);
    target.value = "";
  };
  const write = (): void => {
    const edits = newSkill(store.getState().rows);
    store.edit(...edits);
    show(edits[0]?.id as string);
  };
  return (
    <Dialog
      title="Add a skill"
      lead="A skill is a folder with a SKILL.md, which teaches the model a way of working. You can also drop a folder or a zip on the page."
      onClose={onClose}
    >
      <input ref={folderPicker} type="file" hidden aria-label="Folder" {...{ webkitdirectory: "" }} onChange={pick} />
      <input
        ref={filePicker}
        type="file"
        hidden
        aria-label="Zip"
        accept=".zip,.skill,.tgz,.gz,.tar,.md"
        onChange={pick}
      />
      {error && <Notice tone="bad">{error.message}</Notice>}
      <DialogActions>
        <Button disabled={isPending} onClick={() => folderPicker.current?.click()}>
          From a folder
        </Button>
        <Button disabled={isPending} onClick={() => filePicker.current?.click()}>
          From a zip
        </Button>
        <Button variant="primary" busy={isPending} onClick={write}>
          Write one
        </Button>
      </DialogActions>
    </Dialog>
  );
}
