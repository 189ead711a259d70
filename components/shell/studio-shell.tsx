import clsx from "clsx";
import { ChevronDown } from "lucide-react";
import Link from "next/link";
import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { send } from "@/components/api/client";
import type { Person } from "@/components/api/types";
import { Button } from "@/components/ui/button";
import { Menu } from "@/components/ui/menu";
import { forgetTyped } from "@/components/ui/use-stored";
import { Logo } from "./logo";
import { themeChoices } from "./theme";

function signOut(): void {
  send("POST", "/api/auth/sign-out", {}).then(
    () => {
      forgetTyped();
      location.assign("/sign-in");
    },
    (error: Error) => toast.error(error.message),
  );
}

/** The frame of the pages that are about no one server. */
export function StudioShell({ person: { name, role }, children }: { person: Person; children: ReactNode }): ReactNode {
  const path = usePathname();
  const pages = [
    ...(role === "member" ? [] : [["Servers", "/"]]),
    ...(role === "admin"
      ? [
          ["People", "/people"],
          ["Audit trail", "/audit"],
          ["System", "/system"],
        ]
      : []),
    ["Account", "/account"],
  ] as [string, string][];
  return (
    <>
      <header className="flex h-11 items-center gap-2 border-b bg-panel px-4">
        <Logo />
        <span className="font-semibold">Mortise</span>
        <nav aria-label="Studio" className="ml-3 flex flex-1 gap-0.5">
          {pages.map(([label, href]) => (
            <Link
              key={href}
              href={href}
              aria-current={href === path ? "page" : undefined}
              className={clsx(
                "rounded-md px-2 py-1",
                href === path ? "bg-hover font-medium" : "text-muted hover:text-ink",
              )}
            >
              {label}
            </Link>
          ))}
        </nav>
        <Menu choices={[...themeChoices(), { label: "Sign out", onSelect: signOut }]}>
          <Button variant="quiet">
            {name} <ChevronDown size={14} />
          </Button>
        </Menu>
      </header>
      <main className="mx-auto max-w-4xl space-y-10 px-6 py-10">{children}</main>
    </>
  );
}
