"use client";

import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { type CSSProperties, type ReactNode, useState } from "react";
import { Toaster } from "sonner";
import * as z from "zod";
import { useIsDark } from "@/components/ui/theme";

// zod would otherwise try `new Function`, which the content security policy refuses.
if (typeof window !== "undefined") z.config({ jitless: true });

// The studio may be on this very machine, so the browser's idea of being offline says nothing about it.
const defaultOptions = {
  queries: { retry: false, networkMode: "always" },
  mutations: { networkMode: "always" },
} as const;

export function Providers({ children }: { children: ReactNode }): ReactNode {
  const [client] = useState(() => new QueryClient({ defaultOptions }));
  return (
    <QueryClientProvider client={client}>
      {children}
      {/* Toasts fit over the foot of the playground's result, clear of its buttons and of the problem list's. */}
      <Toaster
        theme={useIsDark() ? "dark" : "light"}
        // A dialog turns the pointer off for the rest of the page, and its own changes offer Undo here.
        className="pointer-events-auto"
        position="bottom-right"
        offset={{ right: 12, bottom: 52 }}
        style={{ "--width": "290px" } as CSSProperties}
      />
    </QueryClientProvider>
  );
}
