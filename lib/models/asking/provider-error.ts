import { APICallError, RetryError } from "ai";
import type { ModelAccess } from "@/lib/models/providers";
import { BlockedHost } from "@/lib/secrets/guarded-agent";
import { createMask, shorten } from "@/runtime/definition/mask";

/** A provider gave no answer. The message is for the person who asked, and never holds the key. */
export class ProviderError extends Error {
  /** No other request to this model would fare better. */
  readonly isLasting: boolean;

  constructor(message: string, isLasting = false) {
    super(message);
    this.isLasting = isLasting;
  }
}

function leadOf(status: number, { id }: ModelAccess): string {
  if (status === 401 || status === 403) return "refused the studio's key. An admin can replace it on the System page.";
  if (status === 404) return `has no model ${id} at that address. An admin can correct it on the System page.`;
  if (status === 429) return "says that a rate limit or a quota is used up. Try again later.";
  if (status >= 500) return `is having trouble (${status}). Try again later.`;
  if (status >= 400) return `refused the request (${status}).`;
  return status >= 300 ? "answered with a redirect, which is not followed." : "sent an answer that cannot be read.";
}

export function providerError(thrown: unknown, access: ModelAccess): ProviderError {
  if (thrown instanceof ProviderError) return thrown;
  const error = RetryError.isInstance(thrown) ? thrown.lastError : thrown;
  const { cause, message = "" } = Object(error);
  const [{ provider, key }, status] = [access, APICallError.isInstance(error) ? error.statusCode : undefined];
  const words = shorten(createMask(key ? [key] : [])(String(message)), 500);
  if (cause instanceof BlockedHost)
    return new ProviderError(`The address of ${provider} is the studio's own or is link-local.`, true);
  if (status !== undefined)
    return new ProviderError(
      `${provider} ${leadOf(status, access)}${words && ` It said: ${words}`}`,
      [401, 403, 404].includes(status),
    );
  if (APICallError.isInstance(error))
    return new ProviderError(`${provider} could not be reached (${cause?.code ?? words}).`, true);
  return new ProviderError(`The answer of ${provider} broke off. ${words}`.trim());
}
