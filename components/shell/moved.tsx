"use client";

import { type ReactNode, useEffect } from "react";
import { Loading } from "@/components/ui/states";

/** Takes a link that has a server's former name to the same place under its present one. */
export function Moved({ from, to }: { from: string; to: string }): ReactNode {
  useEffect(() => {
    const { pathname, search, hash } = location;
    location.replace(pathname.replace(`/servers/${from}`, `/servers/${to}`) + search + hash);
  }, [from, to]);
  return <Loading />;
}
