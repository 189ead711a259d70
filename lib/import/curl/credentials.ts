// Which values of a pasted command are taken for secrets. The author sees each guess, and can change it.

const CREDENTIAL =
  /(^|[^a-z])(authori[sz]ation|authentication|pwd|passcode|session[^a-z]?id|signature|cookie|credentials?|csrf|xsrf|jwt|bearer)([^a-z]|$)|(token|secret|passw(or)?d|passphrase|(api|access|auth|app|private|subscription|license)[^a-z]?key)([^a-z]|$)/;
/** These words name credentials and ordinary values alike. */
const DOUBTFUL = /(^|[^a-z])(key|auth|pass|sig|session|sid|appid)([^a-z]|$)/;
/** They have a credential's word in them, and are not one. */
const ORDINARY = /(^|[^a-z])(next)?(page|next|continuation|sync|idempotency)[^a-z]?(token|key)/;
const ORDINARY_FIELD = /(sort|project|issue|cache|partition|primary)[^a-z]?key/;
/** A scheme's word before a token, a JWT, or a prefix that some service gives its keys. */
const CREDENTIAL_VALUE =
  /^(Bearer|Basic) \S{6,}$|^eyJ[\w-]+\.[\w-]+\.|^([sr]k[_-]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AKIA|AIza)[\w-]{8,}$|^bot\d+:[\w-]{20,}$/;

export const looksRandom = (value: string): boolean =>
  /^\S{6,}$/.test(value) && (/\d/.test(value) || value.length >= 20);

export function isCredential(name: string, value: string, place: string): boolean {
  const words = name.replace(/([a-z])([A-Z])/g, "$1_$2").toLowerCase();
  if (CREDENTIAL_VALUE.test(value)) return true;
  if (ORDINARY.test(words) || (place !== "header" && ORDINARY_FIELD.test(words))) return false;
  // In a body such a word is often data, as in {"key": "color"} or {"token": "ETH"}. Elsewhere a missed secret would cost more.
  if (place !== "body") return CREDENTIAL.test(words) || DOUBTFUL.test(words);
  return (
    (CREDENTIAL.test(words) && !(words.endsWith("token") && /^[a-z]{1,5}$/i.test(value))) ||
    (DOUBTFUL.test(words) && looksRandom(value))
  );
}
