import type { Database } from "@/lib/db/database";
import { readRules } from "./sign-in-rules";

interface Account {
  suspended?: boolean | null;
  vouchedAt?: Date | null;
}

/** Whether a person's sessions, API tokens and grants count. They are kept while they do not, and work again afterwards. */
export class Standing {
  readonly #db: Database;
  readonly #hasProvider: boolean;

  constructor(db: Database, hasProvider: boolean) {
    this.#db = db;
    this.#hasProvider = hasProvider;
  }

  /** The time at which they stop counting. */
  async endOf({ suspended, vouchedAt }: Account): Promise<number> {
    if (suspended) return 0;
    if (!vouchedAt || !this.#hasProvider) return Number.POSITIVE_INFINITY;
    return vouchedAt.getTime() + (await readRules(this.#db)).maxAgeHours * 3_600_000;
  }

  /** Why they do not count now, if they do not. */
  async fault(account: Account): Promise<string | undefined> {
    if ((await this.endOf(account)) > Date.now()) return undefined;
    return account.suspended
      ? "This account is suspended. Ask an admin of this studio."
      : "This account waits for a new single sign-on. Sign in to the studio that way.";
  }

  async allowsPasswords(): Promise<boolean> {
    return !this.#hasProvider || (await readRules(this.#db)).passwords;
  }
}

export const PASSWORDS_OFF = "Passwords are turned off in this studio. Use single sign-on.";
