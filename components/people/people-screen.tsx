"use client";

import { type ComponentProps, type ReactNode, useState } from "react";
import { useStudioAction, useStudioData } from "@/components/api/studio-data";
import type { Person, PersonView, Role } from "@/components/api/types";
import { StudioShell } from "@/components/shell/studio-shell";
import { Button } from "@/components/ui/button";
import { ConfirmButton } from "@/components/ui/confirm-button";
import { Input, Select } from "@/components/ui/inputs";
import { Line, List, Section, Time } from "@/components/ui/layout";
import { ShownOnce } from "@/components/ui/shown-once";
import { Badge, Loaded } from "@/components/ui/states";
import { unlessChanged } from "@/components/ui/unless-changed";
import { useConfirmedChoice } from "@/components/ui/use-confirmed-choice";
import { PersonDialog } from "./person-dialog";
import { SignInRulesSection } from "./sign-in-rules";

const ROLES: Record<Role, string> = {
  member: "A member only signs in to servers that use OAuth.",
  viewer: "A viewer also reads every server, with its calls and its store.",
  editor: "An editor also changes and publishes every server, and so can get at its secrets.",
  admin: "An admin also manages people, and approves private hosts.",
};

function RoleSelect({ label, ...select }: { label: string } & ComponentProps<"select">): ReactNode {
  return (
    <Select aria-label={label} className="shrink-0" {...select}>
      {Object.keys(ROLES).map((role) => (
        <option key={role}>{role}</option>
      ))}
    </Select>
  );
}

function PersonRow({
  person,
  hasSso,
  passwords,
}: {
  person: PersonView;
  hasSso: boolean;
  passwords: boolean;
}): ReactNode {
  const { id, name, email, role, groups } = person;
  const [editing, setEditing] = useState(false);
  const action = useStudioAction();
  const link = useStudioAction<{ url: string }>();
  const { select, question } = useConfirmedChoice({
    value: role,
    describe: (choice) => ({
      lead: ROLES[choice],
      action: `Make ${name} ${/^[ae]/.test(choice) ? "an" : "a"} ${choice}`,
    }),
    onConfirm: (choice, onSettled) =>
      action.mutate({ method: "PATCH", path: `people/${id}`, body: { role: choice } }, { onSettled }),
  });
  return (
    <Line>
      <span className="min-w-0 flex-1 truncate">
        <span className="font-medium">{name}</span> <span className="ml-1 text-muted">{email}</span>
        <span className="block truncate text-muted text-xs empty:hidden">{groups.join(", ")}</span>
      </span>
      {person.suspended ? <Badge tone="warn">Suspended</Badge> : !person.emailVerified && <Badge>Unverified</Badge>}
      {hasSso && !person.linked && <Badge>Not linked</Badge>}
      <RoleSelect label={`Role of ${name}`} {...select} />
      <Button aria-label={`Edit ${name}`} onClick={() => setEditing(true)}>
        Edit
      </Button>
      {editing && <PersonDialog person={person} onClose={() => setEditing(false)} />}
      {passwords && (
        <Button
          aria-label={`Reset the password of ${name}`}
          busy={link.isPending}
          onClick={() => link.mutate({ method: "POST", path: `people/${id}/reset-link` })}
        >
          Reset password
        </Button>
      )}
      <ConfirmButton
        verb="Remove"
        subject={name}
        lead="Their sessions, API tokens and connected clients stop working at once. Keys that they made for servers do not. To keep out someone whom single sign-on admits, suspend them instead."
        onConfirm={() => action.mutate({ method: "DELETE", path: `people/${id}` })}
      />
      {link.data && (
        <ShownOnce
          title="Reset link"
          lead={`Send it to ${name}. It works once, for a day.`}
          text={link.data.url}
          onClose={link.reset}
        />
      )}
      {question && <div className="basis-full">{question}</div>}
    </Line>
  );
}

function Invitations(): ReactNode {
  const [label, setLabel] = useState("");
  const [role, setRole] = useState<Role>("editor");
  const invite = useStudioAction<{ url: string }>();
  const withdraw = useStudioAction();
  return (
    <Section
      title="Invite someone"
      lead="You get a link to send them. Mortise sends no mail. An email that you give here is verified."
    >
      <form
        className="flex gap-2"
        onSubmit={(event) => {
          event.preventDefault();
          invite.mutate(
            {
              method: "POST",
              path: "invitations",
              body: { role, [label.includes("@") ? "email" : "label"]: label.trim() || undefined },
            },
            { onSuccess: () => setLabel(unlessChanged(label, "")) },
          );
        }}
      >
        <Input
          aria-label="Who it is for"
          placeholder="Their email, or a name"
          value={label}
          onChange={({ target }) => setLabel(target.value)}
        />
        <RoleSelect label="Their role" value={role} onChange={({ target }) => setRole(target.value as Role)} />
        <Button type="submit" variant="primary" busy={invite.isPending}>
          Make a link
        </Button>
      </form>
      <p className="text-muted text-xs">{ROLES[role]}</p>
      <Loaded query={useStudioData("invitations")}>
        {({ invitations }) => (
          <List>
            {invitations.map((each) => (
              <Line key={each.id}>
                <span className="min-w-0 flex-1 truncate">{each.label || "Someone"}</span>
                <Badge>{each.role}</Badge>
                <span className="text-muted">
                  Until <Time at={each.expiresAt} />
                </span>
                <ConfirmButton
                  verb="Withdraw"
                  subject={`the invitation of ${each.label || "someone"}`}
                  lead="Its link stops working at once."
                  onConfirm={() => withdraw.mutate({ method: "DELETE", path: `invitations/${each.id}` })}
                />
              </Line>
            ))}
          </List>
        )}
      </Loaded>
      {invite.data && (
        <ShownOnce
          title="Invitation link"
          lead="It works once, for a week."
          text={invite.data.url}
          onClose={invite.reset}
        />
      )}
    </Section>
  );
}

export function PeopleScreen({ person, hasSso }: { person: Person; hasSso: boolean }): ReactNode {
  const passwords = useStudioData("sign-in-rules", hasSso).data?.passwords ?? true;
  return (
    <StudioShell person={person}>
      <Section
        title="People"
        lead="A role holds for every server that is not limited to some editors. A change applies at once."
      >
        <Loaded query={useStudioData("people")}>
          {({ people }) => (
            <List>
              {people.map((each) => (
                <PersonRow key={each.id} person={each} hasSso={hasSso} passwords={passwords} />
              ))}
            </List>
          )}
        </Loaded>
      </Section>
      {hasSso && <SignInRulesSection />}
      {passwords && <Invitations />}
    </StudioShell>
  );
}
