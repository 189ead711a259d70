import { toast } from "sonner";
import { api } from "@/components/api/client";
import { type Browser, DraftStore, draftIdOf, type SavedDraft } from "./draft-store";
import { joinOpenPages, openPages, THIS_PAGE } from "./open-pages";

/** A store goes on saving after its server is left, so one that still has edits is taken up again and not made twice. */
const stores = new Map<string, DraftStore>();

const thisBrowser = (): Browser => ({
  api,
  storage: localStorage,
  page: THIS_PAGE,
  openPages,
  later(work, delayMs) {
    const timer = setTimeout(work, delayMs);
    return () => clearTimeout(timer);
  },
  notify: (message) => void toast(message, { duration: 15_000, closeButton: true }),
});

export async function openDraft(name: string): Promise<DraftStore> {
  joinOpenPages();
  const draft = await api<SavedDraft>("GET", `/servers/${name}/rows`);
  for (const [id, store] of stores) if (!store.getState().unsaved) stores.delete(id);
  const known = stores.get(draftIdOf(draft));
  await known?.refresh();
  const store = known ?? (await DraftStore.open(name, draft, thisBrowser()));
  stores.set(store.id, store);
  return store;
}
