/** Why a single sign-on failed. The page is told only the code, since anyone can write a link with any words in it. */
const REASONS = {
  not_allowed: "The provider knows you, but you are in no domain or group that this studio admits. Ask an admin.",
  unverified_email: "The provider has not verified your email address, so its domain does not count. Ask an admin.",
  no_email: "The provider sent no email address for you. Ask an admin.",
  email_taken:
    "An account here has your email address, and cannot be linked safely. Ask an admin to confirm its email or, if you can sign in with its password, link it under Account.",
  other_identity:
    "The account here is linked to another person at the provider. Check who you are signed in as there, or ask an admin.",
  linked_elsewhere: "That person at the provider is already linked to another account here.",
  too_many_groups:
    "The provider left out your groups, because you have too many. An admin can have it send only those that are assigned to this application.",
  suspended: "This account is suspended. Ask an admin of this studio.",
  stale: "This sign-in was not begun in this browser, was already used, or took more than ten minutes. Try again.",
  denied: "The provider did not let you sign in.",
  provider_failed:
    "The provider's answer could not be got or checked. Try again. If it goes on, an admin should check the client secret and the System page.",
};

export type Reason = keyof typeof REASONS;

export class Refusal extends Error {
  readonly reason: Reason;

  constructor(reason: Reason) {
    super(REASONS[reason]);
    this.reason = reason;
  }
}

/** The words for one of our codes, one of better-auth's, or one of the provider's. */
export function explainRefusal(code: string): string {
  if (Object.hasOwn(REASONS, code)) return REASONS[code as Reason];
  if (code.includes("state")) return REASONS.stale;
  return code === "access_denied" ? REASONS.denied : REASONS.provider_failed;
}
