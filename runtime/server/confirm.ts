import type { HandlerContext } from "./context";
import { CallFailure } from "./failure";
import { Unsupported } from "./questions/round";

/** Returns only if the person agreed. */
export async function confirm(message: string, { elicit }: HandlerContext, key?: string): Promise<void> {
  const { action } = await elicit({ message, schema: { type: "object", properties: {} }, key }).catch((error) => {
    if (!(error instanceof Unsupported)) throw error;
    throw new CallFailure(
      "declined",
      "This tool needs a person's confirmation, and this client cannot ask for it. It did not run.",
    );
  });
  if (action === "accept") return;
  throw new CallFailure(
    "declined",
    `The person ${action === "decline" ? "declined" : "dismissed the question"}, so the tool did not run.`,
  );
}
