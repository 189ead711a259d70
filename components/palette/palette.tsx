import { Command as Cmdk, defaultFilter } from "cmdk";
import { Search } from "lucide-react";
import { useRouter } from "next/navigation";
import { Dialog } from "radix-ui";
import { type ReactNode, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { useDraft, useServer } from "@/components/draft/draft-context";
import { lastUndo } from "@/components/draft/use-undoable";
import { listedRows, rowHref } from "@/components/items/links";
import { IconButton } from "@/components/ui/button";
import { themeChoices } from "@/components/ui/theme";
import { modifierKey, useShortcut } from "@/components/ui/use-shortcut";
import { partName } from "@/runtime/definition/rows";
import { type Command, screenCommands } from "./commands";

const MOST_SHOWN = 50;

/** A label matches loosely. A hint is long enough to match almost anything that way, so it must hold each word. */
function scoreOf({ label, hint = "" }: Command, search: string): number {
  if (search === "") return 1;
  const hasWords = search
    .toLowerCase()
    .split(" ")
    .every((word) => `${label} ${hint}`.toLowerCase().includes(word));
  const loose = defaultFilter(label, search);
  return Math.max(loose > 0.01 ? loose : 0, hasWords ? 0.1 : 0);
}

function Choices({ tabs, onChoose }: { tabs: string[]; onChoose(command: Command): void }): ReactNode {
  const router = useRouter();
  const { name, store } = useServer();
  const { rows } = useDraft();
  const [search, setSearch] = useState("");
  const [screen, undo] = [screenCommands(), lastUndo(store)];
  const press = (label: string) => (): void =>
    document.querySelector<HTMLElement>(`header [data-command="${label}"]`)?.click();
  const commands: Command[] = [
    ...(undo ? [{ label: "Undo", hint: undo.message, onSelect: undo.undo }] : []),
    ...(screen?.commands ?? []),
    ...["Publish", "Export"].map((label) => ({ label, onSelect: press(label) })),
    ...tabs.map((tab) => ({
      label: `Go to ${tab}`,
      onSelect: () => router.push(`/servers/${name}/${tab.toLowerCase()}`),
    })),
    { label: "Go to all servers", onSelect: () => router.push("/") },
    ...themeChoices(),
    ...[...listedRows(rows), ...rows.filter(({ kind }) => kind === "head")].map((row) => ({
      ...(row.kind === "head" ? { label: "About this server" } : { label: partName(row), hint: row.kind.slice(0, -1) }),
      onSelect: () => (screen ? screen.open(row.id) : router.push(rowHref(name, row))),
    })),
  ];
  // Ranked here, so that only the best are drawn however many items there are.
  const found = commands
    .map((command) => ({ command, score: scoreOf(command, search) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .slice(0, MOST_SHOWN);
  return (
    <Cmdk label="Search items and commands" shouldFilter={false} loop>
      <Cmdk.Input
        placeholder="Search items and commands…"
        value={search}
        onValueChange={setSearch}
        className="h-11 w-full border-b px-4 outline-none placeholder:text-muted"
      />
      <Cmdk.List className="max-h-80 overflow-y-auto p-1">
        <Cmdk.Empty className="px-3 py-6 text-center text-muted">Nothing matches.</Cmdk.Empty>
        {found.map(({ command }) => (
          <Cmdk.Item
            key={`${command.label} ${command.hint}`}
            value={`${command.label} ${command.hint}`}
            onSelect={() => onChoose(command)}
            className="flex h-8 cursor-pointer items-center gap-3 rounded-md px-3 data-[selected=true]:bg-hover"
          >
            <span className="truncate">{command.label}</span>
            <span className="ml-auto truncate text-muted text-xs">{command.hint}</span>
          </Cmdk.Item>
        ))}
      </Cmdk.List>
    </Cmdk>
  );
}

export function Palette({ tabs }: { tabs: string[] }): ReactNode {
  const [open, setOpen] = useState(false);
  const focused = useRef<Element>(null);
  // At once, so that the next key already goes where the focus is put, here or by a command.
  const close = (): void => {
    flushSync(() => setOpen(false));
    (focused.current as HTMLElement | null)?.focus();
  };
  const toggle = (): void => {
    if (open) return close();
    focused.current = document.activeElement;
    // Leaving a field completes its rename, which Undo here must know of.
    (focused.current as HTMLElement | null)?.blur();
    setOpen(true);
  };
  useShortcut("k", toggle);
  const choose = (command: Command): void => {
    close();
    command.onSelect();
  };
  return (
    <Dialog.Root open={open} onOpenChange={close}>
      <IconButton icon={Search} label={`Search and jump (${modifierKey()}+K)`} onClick={toggle} />
      <Dialog.Portal>
        <Dialog.Overlay className="fixed inset-0 z-40 bg-black/45" />
        <Dialog.Content
          aria-describedby={undefined}
          className="fixed inset-x-0 top-[14vh] z-50 mx-auto max-w-xl overflow-hidden rounded-xl border bg-raised shadow-2xl"
          onCloseAutoFocus={(event) => event.preventDefault()}
        >
          <Dialog.Title className="sr-only">Commands</Dialog.Title>
          <Choices tabs={tabs} onChoose={choose} />
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
