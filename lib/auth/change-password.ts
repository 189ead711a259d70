import { APIError, createAuthMiddleware, getSessionFromCtx } from "better-auth/api";
import { hashPassword, verifyPassword } from "better-auth/crypto";
import * as z from "zod";
import type { Database } from "@/lib/db/database";
import { audit } from "./audit";
import { passwordShape } from "./password-shape";

const change = z.object({ currentPassword: z.string().max(128), newPassword: passwordShape });

/**
 * A hook that answers /change-password in better-auth's place, behind its rate limit. Its own handler could not end the
 * person's reset links, or write the audit entry, in the transaction that sets the password.
 */
export function changePasswordHook(db: Database): ReturnType<typeof createAuthMiddleware> {
  return createAuthMiddleware(async (context) => {
    if (context.path !== "/change-password") return undefined;
    const signedIn = await getSessionFromCtx(context);
    if (!signedIn) throw new APIError("UNAUTHORIZED", { code: "unauthenticated", message: "You are signed out." });
    const { user, session } = signedIn;
    const { data, error } = change.safeParse(context.body);
    if (error) throw new APIError("BAD_REQUEST", { message: error.issues[0]?.message });
    const hash = await db.users.passwordHash(user.id);
    if (!hash || !(await verifyPassword({ hash, password: data.currentPassword })))
      throw new APIError("BAD_REQUEST", { code: "INVALID_PASSWORD", message: "That is not your current password." });
    const newHash = await hashPassword(data.newPassword);
    await db.transaction(async (queries) => {
      await queries.users.setPassword(user.id, newHash, session.id);
      await queries.links.deleteResets(user.id);
      await audit(queries, user, "password.change", user.email);
    });
    return context.json({ user });
  });
}
