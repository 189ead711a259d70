import { audit } from "@/lib/auth/audit";
import { type Role, toPerson } from "@/lib/auth/roles";
import type { SignInRules } from "@/lib/auth/sign-in-rules";
import { endOfStanding } from "@/lib/auth/standing";
import type { Queries } from "@/lib/db/database";
import type { StoredUser } from "@/lib/db/users";
import { type Profile, refusalOf, roleOf } from "./profile";
import { Refusal } from "./refusals";

const PROVIDER = { id: "single-sign-on", name: "Single sign-on" };

/** An invitation that names their email is taken up by signing in. */
async function invitedRole({ links }: Queries, { email, emailVerified }: Profile): Promise<Role> {
  const invitation = (await links.invitations()).find((each) => emailVerified && each.email === email);
  return invitation && (await links.delete(invitation.id)) ? (invitation.role as Role) : "member";
}

/** Links or makes the account of someone whom the provider has not brought before. */
async function firstAccount(queries: Queries, profile: Profile, ownerId?: string): Promise<StoredUser> {
  const { identity, name, email, emailVerified } = profile;
  const existing = await queries.users.find(ownerId ? { id: ownerId } : { email });
  if (existing?.suspended) throw new Refusal("suspended");
  if (existing && !ownerId && !(emailVerified && existing.emailVerified)) throw new Refusal("email_taken");
  // A leaver's address can be given to someone new, and a shared browser can be signed in there as someone else.
  const sameIssuer = identity.slice(0, identity.indexOf(" ") + 1);
  if (existing && (await queries.users.identityOf(existing.id))?.startsWith(sameIssuer))
    throw new Refusal("other_identity");
  const user = existing ?? (await queries.users.add({ name, email, role: await invitedRole(queries, profile) }));
  await queries.users.link(user.id, identity);
  await audit(queries, user, existing ? "person.link" : "person.join", existing ? email : `${email} as ${user.role}`);
  return user;
}

/** An admin whose sign-in has run out may have left the company, and so does not count. */
async function hasOtherAdmin({ users }: Queries, { id }: StoredUser, rules: SignInRules): Promise<boolean> {
  return (await users.list()).some(
    (each) => each.id !== id && each.role === "admin" && endOfStanding(each, rules) > Date.now(),
  );
}

async function follow(
  queries: Queries,
  user: StoredUser,
  profile: Profile,
  rules: SignInRules,
  vouchedAt: Date,
): Promise<StoredUser> {
  const isLastAdmin = user.role === "admin" && !(await hasOtherAdmin(queries, user, rules));
  const role = isLastAdmin ? "admin" : roleOf(profile, rules, toPerson(user).role);
  const groups = rules.groupsClaim ? JSON.stringify(profile.groups) : user.groups;
  if (role !== user.role) await audit(queries, PROVIDER, "role.change", `${user.email} from ${user.role} to ${role}`);
  if (groups !== user.groups) await audit(queries, PROVIDER, "groups.change", `${user.email} to ${groups}`);
  if (role !== "admin") await queries.links.deleteIssuedBy(user.id);
  const { email, emailVerified } = profile;
  const takesEmail = emailVerified && ((await queries.users.find({ email }))?.id ?? user.id) === user.id;
  if (takesEmail && email !== user.email) {
    await audit(queries, PROVIDER, "email.verify", `${user.email} is now ${email}`);
    await queries.links.deleteResets(user.id);
  }
  return queries.users.update(user.id, { role, groups, vouchedAt, ...(takesEmail && { email, emailVerified }) });
}

/**
 * Brings an account in line with what the provider has just said. `ownerId` is a signed-in person who asked to be linked.
 * A refusal that is returned, and not thrown, has taken something away, so its transaction must commit.
 */
export async function arrive(
  queries: Queries,
  profile: Profile,
  rules: SignInRules,
  ownerId: string | undefined,
): Promise<StoredUser | Refusal> {
  const [known, refusal] = [await queries.users.findLinked(profile.identity), refusalOf(profile, rules)];
  if (known && ownerId && known.id !== ownerId) throw new Refusal("linked_elsewhere");
  if (known?.suspended) throw new Refusal("suspended");
  if (refusal && !known) throw refusal;
  const user = known ?? (await firstAccount(queries, profile, ownerId));
  // Someone who is no longer admitted loses at once what their last sign-in gave them.
  const updated = await follow(queries, user, profile, rules, refusal ? new Date(0) : new Date());
  return refusal ?? updated;
}
