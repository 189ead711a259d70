/** A whole number that a double cannot hold becomes a string, so its digits reach the client unchanged. */
export function parseKeepingDigits(text: string): unknown {
  const value = JSON.parse(text);
  if (!/\d{16}/.test(text)) return value;
  const quoted = text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g, (token) =>
    /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${token}"` : token,
  );
  return JSON.parse(quoted);
}
