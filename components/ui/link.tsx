"use client";

import NextLink from "next/link";
import { type ComponentProps, type ReactNode, useState } from "react";

/**
 * Fetches its page ahead only once it is pointed at or focused. Next would fetch that of every link in view, which holds
 * up the editor's loading and has the studio render pages that nobody opens.
 */
export function Link(props: ComponentProps<typeof NextLink>): ReactNode {
  const [isWanted, setWanted] = useState(false);
  const want = (): void => setWanted(true);
  return <NextLink {...props} prefetch={isWanted && null} onPointerEnter={want} onFocus={want} />;
}
