const digitsOf = (number: string): string => number.replace(/e.*|[-.]/gi, "").replace(/^0+|0+$/g, "");

const isLongInteger = (token: string): boolean => /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token));

const wouldBeRounded = (token: string): boolean => digitsOf(token) !== digitsOf(String(Number(token)));

/**
 * A whole number that a double cannot hold becomes a string, so its digits reach the client unchanged. With `decimals`, so
 * does any other number that would be rounded.
 */
export function parseKeepingDigits(text: string, decimals = false): unknown {
  const value = JSON.parse(text);
  if (!decimals && !/\d{16}/.test(text)) return value;
  const quoted = text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g, (token) =>
    isLongInteger(token) || (decimals && !token.startsWith('"') && wouldBeRounded(token)) ? `"${token}"` : token,
  );
  return JSON.parse(quoted);
}
