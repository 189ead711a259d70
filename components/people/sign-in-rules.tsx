import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { useStudioAction, useStudioData } from "@/components/api/studio-data";
import type { SignInRules } from "@/components/api/types";
import { Button } from "@/components/ui/button";
import { Checkbox, Field, Input } from "@/components/ui/inputs";
import { Section } from "@/components/ui/layout";
import { readNames, writeNames } from "@/components/ui/names";
import { Loaded, Notice } from "@/components/ui/states";
import { unlessChanged } from "@/components/ui/unless-changed";

const ROLES = ["viewer", "editor", "admin"] as const;

type Texts = Partial<Record<"domains" | "groups" | "maxAgeHours" | "groupsClaim" | (typeof ROLES)[number], string>>;
type Typed = Texts & Partial<Pick<SignInRules, "passwords" | "trustEmails">>;

function changeOf(typed: Typed, saved: SignInRules): object {
  const names = (text: string | undefined): string[] | undefined => (text === undefined ? undefined : readNames(text));
  const roles = Object.fromEntries(ROLES.map((role) => [role, names(typed[role]) ?? saved.roles[role]]));
  return {
    domains: names(typed.domains),
    groups: names(typed.groups),
    roles: ROLES.some((role) => role in typed) ? roles : undefined,
    maxAgeHours: typed.maxAgeHours === undefined ? undefined : Number(typed.maxAgeHours),
    groupsClaim: typed.groupsClaim?.trim(),
    passwords: typed.passwords,
    trustEmails: typed.trustEmails,
  };
}

function RulesForm({ saved }: { saved: SignInRules }): ReactNode {
  const [typed, setTyped] = useState<Typed>({});
  const { mutate, isPending } = useStudioAction();
  const stranded =
    useStudioData("people").data?.people.filter((each) => !each.linked && !each.emailVerified).length ?? 0;
  const text = (key: keyof Texts, label: string, value: string, hint?: string): ReactNode => (
    <Field key={key} label={label} hint={hint}>
      {(id) => (
        <Input
          id={id}
          value={typed[key] ?? value}
          onChange={({ target }) => setTyped({ ...typed, [key]: target.value })}
        />
      )}
    </Field>
  );
  const tick = (key: "passwords" | "trustEmails", label: string): ReactNode => (
    <Checkbox
      checked={typed[key] ?? saved[key]}
      onChange={({ target }) => setTyped({ ...typed, [key]: target.checked })}
    >
      {label}
    </Checkbox>
  );
  const onSuccess = (): void => {
    toast("Saved. Domains and groups apply at each person's next sign-in.");
    setTyped(unlessChanged<Typed>(typed, {}));
  };
  return (
    <form
      className="space-y-3"
      onSubmit={(event) => {
        event.preventDefault();
        mutate({ method: "PATCH", path: "sign-in-rules", body: changeOf(typed, saved) }, { onSuccess });
      }}
    >
      <div className="grid gap-3 sm:grid-cols-2">
        {text(
          "domains",
          "Domains that may sign in",
          writeNames(saved.domains),
          "Such as example.com. The email must be verified.",
        )}
        {text(
          "groups",
          "Groups that may sign in",
          writeNames(saved.groups),
          "With commas between. So may those below.",
        )}
      </div>
      <div className="grid gap-3 sm:grid-cols-3">
        {ROLES.map((role) =>
          text(role, `Groups of ${role}s`, writeNames(saved.roles[role]), "With none, you give this role by hand."),
        )}
      </div>
      <div className="grid gap-3 sm:grid-cols-2">
        {text(
          "maxAgeHours",
          "Hours that a sign-in lasts",
          String(saved.maxAgeHours),
          "A leaver whose account is linked keeps access for no longer than this.",
        )}
        {text(
          "groupsClaim",
          "Claim that holds the groups",
          saved.groupsClaim,
          "With none, you set people's groups by hand.",
        )}
      </div>
      <div className="flex flex-col">
        {tick("trustEmails", "Trust an email that the provider does not mark as verified or unverified")}
        {tick("passwords", "Allow passwords too")}
      </div>
      {!(typed.passwords ?? saved.passwords) && stranded > 0 && (
        <Notice tone="warn">
          {stranded} of the accounts above {stranded === 1 ? "is" : "are"} neither linked nor verified, and cannot sign
          in without passwords. Confirm their emails under Edit.
        </Notice>
      )}
      <Button type="submit" busy={isPending} disabled={Object.keys(typed).length === 0}>
        Save rules
      </Button>
    </form>
  );
}

export function SignInRulesSection(): ReactNode {
  return (
    <Section
      title="Single sign-on"
      lead="Nobody can sign in through the provider unless a domain or a group here admits them."
    >
      <Loaded query={useStudioData("sign-in-rules")}>{(saved) => <RulesForm saved={saved} />}</Loaded>
    </Section>
  );
}
