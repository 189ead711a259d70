import { StudioError } from "@/lib/base/errors";
import type { SingleSignOn } from "@/lib/sso/single-sign-on";
import type { Studio } from "@/lib/studio/studio";

export function ssoOf({ sso }: Studio): SingleSignOn {
  if (sso) return sso;
  throw new StudioError(
    "not_found",
    "Single sign-on is off. MORTISE_OIDC_ISSUER and its client's id and secret turn it on.",
  );
}
