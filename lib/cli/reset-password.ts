import { defaultUrl, type Flags, readConfig } from "@/lib/base/config";
import { StudioError } from "@/lib/base/errors";
import { existingDatabase } from "./existing-database";

/** For an admin who is locked out. It needs the database and no account, and works while the studio runs. */
export async function resetPassword(email: string | undefined, flags: Flags): Promise<void> {
  const config = readConfig(flags, process.env);
  const { url, host, port } = config;
  const location = await existingDatabase(config);
  const [{ openDatabase }, { COMMAND_LINE, Links }] = await Promise.all([
    import("@/lib/db/database"),
    import("@/lib/auth/links"),
  ]);
  const db = await openDatabase(location);
  try {
    const people = await db.users.list();
    const admins = people.filter(({ role }) => role === "admin");
    const adminEmails = admins.map((each) => each.email).join(", ") || "none yet";
    const person =
      email === undefined && admins.length === 1
        ? admins[0]
        : people.find((each) => each.email === email?.toLowerCase());
    if (!person) throw new StudioError("not_found", `Give an account's email address. The admins are: ${adminEmails}.`);
    const link = await new Links(db, url ?? defaultUrl(host, port)).resetLink(COMMAND_LINE, person);
    console.log(`Open this within a day to set a new password for ${person.email}:\n  ${link.url}`);
    if (config.oidc && person.role !== "admin")
      console.log(`That is no admin's account, so it lifts no rule of single sign-on. The admins are: ${adminEmails}.`);
  } finally {
    await db.close();
  }
}
