import { usePathname } from "next/navigation";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import type { SourceLocation } from "@/components/api/types";
import { useDraft, useServer } from "@/components/draft/draft-context";
import { handlerFileRow } from "@/components/draft/edits";
import type { Row } from "@/runtime/definition/rows";
import { isItem } from "@/runtime/references/uses";
import { rowForFile, rowHref } from "./links";

interface Choice {
  id: string | undefined;
  /** A line to show in the editor. */
  reveal?: SourceLocation;
  /** Just made, so its name is selected for typing over. */
  isNew?: boolean;
}

export interface Selection extends Omit<Choice, "id"> {
  row: Row | undefined;
  select(id: string, isNew?: boolean): void;
  show(location: SourceLocation): void;
}

/** The row that each URL last showed, since the browser's history still has the URLs from before a rename. */
const shownAt = new Map<string, string>();

function rowAtUrl(name: string, rows: Row[]): Row | undefined {
  return (
    rows.find((each) => rowHref(name, each) === location.pathname) ??
    rows.find(({ id }) => id === shownAt.get(location.pathname))
  );
}

function fromUrl(name: string, rows: Row[]): Choice {
  const row = rowAtUrl(name, rows);
  const [, line, column] = /^#L(\d+):(\d+)$/.exec(location.hash) ?? [];
  const file = row && (isItem(row) ? handlerFileRow(rows, row.body) : row);
  const reveal =
    line && file?.kind === "files" ? { file: file.body.path, line: Number(line), column: Number(column) } : undefined;
  return { id: row?.id ?? sessionStorage.getItem(`mortise:selected:${name}`) ?? undefined, reveal };
}

/** The open row is held by id, so it survives a rename. The URL follows it, with no trip to the server. */
export function useSelection(): Selection {
  const { name, store } = useServer();
  const { rows } = useDraft();
  const [choice, setChoice] = useState<Choice>({ id: undefined });
  const [ready, setReady] = useState(false);
  usePathname(); // Renders again when a link changes the URL, so that the effect below can put it right.
  const row = ready
    ? (rows.find(({ id }) => id === choice.id) ?? rows.find((each) => each.kind === "tools") ?? rows.find(isItem))
    : undefined;

  const readUrl = useEffectEvent(() => {
    setChoice(fromUrl(name, rows));
    setReady(true);
  });
  useEffect(() => {
    readUrl();
    addEventListener("popstate", readUrl);
    return () => removeEventListener("popstate", readUrl);
  }, []);

  const [id, href] = [row?.id, row ? rowHref(name, row) : `/servers/${name}/build`];
  const lastHref = useRef<string>(undefined);
  useEffect(() => {
    if (!ready || !location.pathname.startsWith(`/servers/${name}/build`)) return;
    // After Back, a render can come before the choice has caught up with the URL.
    if (![href, lastHref.current].includes(location.pathname) && (rowAtUrl(name, rows)?.id ?? id) !== id) return;
    lastHref.current = href;
    if (location.pathname !== href) history.replaceState(null, "", href);
    if (!id) return;
    shownAt.set(href, id);
    sessionStorage.setItem(`mortise:selected:${name}`, id);
  });

  const choose = (next: Choice): void => {
    const target = store.getState().rows.find((each) => each.id === next.id);
    if (target && target.id !== id) history.pushState(null, "", rowHref(name, target));
    setChoice(next);
  };
  return {
    row,
    ...(row?.id === choice.id && { reveal: choice.reveal, isNew: choice.isNew }),
    select: (next, isNew) => choose({ id: next, isNew }),
    show(place) {
      const showing = row && isItem(row) && handlerFileRow(rows, row.body)?.body.path === place.file;
      choose({ id: (showing ? row : (rowForFile(rows, place.file) ?? row))?.id, reveal: { ...place } });
    },
  };
}
