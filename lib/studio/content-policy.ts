import { randomBytes } from "node:crypto";

/** A page runs only the studio's own scripts, and can send nothing anywhere else. Next puts the nonce on its inline ones. */
export function contentPolicy(dev: boolean): string {
  return [
    "default-src 'self'",
    `script-src 'self' 'nonce-${randomBytes(16).toString("base64")}'${dev ? " 'unsafe-eval'" : ""}`,
    // Monaco and Radix position things with style attributes.
    "style-src 'self' 'unsafe-inline'",
    ...["img-src 'self' data:", "media-src data:", "font-src 'self' data:"],
    ...["frame-ancestors 'none'", "object-src 'none'", "base-uri 'none'", "form-action 'self'"],
  ].join("; ");
}
