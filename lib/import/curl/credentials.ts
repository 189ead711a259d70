// Which values of a pasted command are taken for secrets. The author sees each guess, and can change it.

const CREDENTIAL =
  /(^|[^a-z])(authorization|pwd|pass|signature|cookie|credentials?|csrf|xsrf|jwt|bearer)([^a-z]|$)|(token|secret|passw(or)?d|passphrase|(api|access|auth|app|private|subscription|license)[^a-z]?key)([^a-z]|$)/;
/** These words name credentials and ordinary values alike. */
const DOUBTFUL = /(^|[^a-z])(key|auth|sig|session|sid|appid)([^a-z]|$)/;
/** They have a credential's word in them, and are not one. */
const ORDINARY =
  /(page|next|continuation|sync|idempotency)[^a-z]?(token|key)|(sort|project|issue|cache|partition|primary)[^a-z]?key/;
/** A scheme's word before a token, a JWT, or a prefix that some service gives its keys. */
const CREDENTIAL_VALUE =
  /^(Bearer|Basic) \S{6,}$|^eyJ[\w-]+\.[\w-]+\.|^([sr]k[_-]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AKIA|AIza)[\w-]{8,}$|^bot\d+:[\w-]{20,}$/;

export const looksRandom = (value: string): boolean =>
  /^\S{6,}$/.test(value) && (/\d/.test(value) || value.length >= 20);

export function isCredential(name: string, value: string, place: string): boolean {
  const words = name.replace(/([a-z])([A-Z])/g, "$1_$2").toLowerCase();
  if (ORDINARY.test(words)) return false;
  // In a body such a word is usually data, as in {"key": "color"}. Elsewhere a missed secret would cost more.
  const isLikely = DOUBTFUL.test(words) && (place !== "body" || looksRandom(value));
  return CREDENTIAL.test(words) || isLikely || CREDENTIAL_VALUE.test(value);
}
