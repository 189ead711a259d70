import { StudioError } from "@/lib/base/errors";
import type { Database } from "@/lib/db/database";
import { readRules, type SignInRules } from "./sign-in-rules";

interface Account {
  suspended?: boolean | null;
  vouchedAt?: Date | null;
}

/** Someone who has never used single sign-on has the maximum age to do so, from when passwords were turned off. */
export function endOfStanding({ suspended, vouchedAt }: Account, rules: SignInRules | undefined): number {
  if (suspended) return 0;
  const since = vouchedAt ?? rules?.passwordsOffAt;
  return since && rules ? new Date(since).getTime() + rules.maxAgeHours * 3_600_000 : Number.POSITIVE_INFINITY;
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
  async endOf(account: Account): Promise<number> {
    return endOfStanding(account, this.#hasProvider ? await readRules(this.#db) : undefined);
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

  async demandPasswords(): Promise<void> {
    if (!(await this.allowsPasswords())) throw new StudioError("conflict", PASSWORDS_OFF);
  }
}

export const PASSWORDS_OFF = "Passwords are turned off in this studio. Use single sign-on.";
