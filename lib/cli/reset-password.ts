import { existsSync } from "node:fs";
import { join } from "node:path";
import { StudioError } from "@/lib/errors";
import { defaultUrl, type Flags, readConfig } from "@/lib/studio/config";
import { DATABASE_FILE } from "@/lib/studio/data-dir";

/** For an admin who is locked out. It needs the data folder and no account, and works while the studio runs. */
export async function resetPassword(email: string | undefined, flags: Flags): Promise<void> {
  const { dataDir, url, host, port } = readConfig(flags, process.env);
  const file = join(dataDir, DATABASE_FILE);
  if (!existsSync(file))
    throw new StudioError("not_found", `There is no studio's database in ${dataDir}. Name its folder with --data-dir.`);
  const [{ openDatabase }, { Links }, { Audit }] = await Promise.all([
    import("@/lib/db/database"),
    import("@/lib/auth/links"),
    import("@/lib/auth/audit"),
  ]);
  const db = await openDatabase(file);
  try {
    const people = await db.users.list();
    const admins = people.filter(({ role }) => role === "admin");
    const person =
      email === undefined && admins.length === 1
        ? admins[0]
        : people.find((each) => each.email === email?.toLowerCase());
    if (!person)
      throw new StudioError(
        "not_found",
        `Give an account's email address. The admins are: ${admins.map((each) => each.email).join(", ") || "none yet"}.`,
      );
    const link = await new Links(db, url ?? defaultUrl(host, port)).resetLink("command-line", person);
    await new Audit(db).record({ id: "command-line", name: "The command line" }, "password.link", person.email);
    console.log(`Open this within a day to set a new password for ${person.email}:\n  ${link.url}`);
  } finally {
    await db.close();
  }
}
