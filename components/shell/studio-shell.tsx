import clsx from "clsx";
import { ChevronDown } from "lucide-react";
import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { useIsSignedOut } from "@/components/api/session";
import type { Person } from "@/components/api/types";
import { signOut } from "@/components/auth/sign-out";
import { Button } from "@/components/ui/button";
import { Link } from "@/components/ui/link";
import { Logo } from "@/components/ui/logo";
import { Menu } from "@/components/ui/menu";
import { themeChoices } from "@/components/ui/theme";
import { SignedOutBanner } from "./signed-out-banner";
import { NAV, TOP_BAR } from "./top-bar-styles";

/** The frame of the pages that are about no one server. */
export function StudioShell({ person: { name, role }, children }: { person: Person; children: ReactNode }): ReactNode {
  const path = usePathname();
  const isSignedOut = useIsSignedOut();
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
      <header className={TOP_BAR}>
        <Logo />
        <span className="font-semibold max-md:flex-1">Mortise</span>
        <nav aria-label="Studio" className={NAV}>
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
        <Menu choices={[...themeChoices(), { label: isSignedOut ? "Sign in" : "Sign out", onSelect: () => signOut() }]}>
          <Button variant="quiet">
            <span className="max-w-44 truncate">{isSignedOut ? "Signed out" : name}</span> <ChevronDown size={14} />
          </Button>
        </Menu>
      </header>
      <SignedOutBanner />
      <main className="mx-auto max-w-4xl space-y-10 px-4 py-10 sm:px-6">{children}</main>
    </>
  );
}
