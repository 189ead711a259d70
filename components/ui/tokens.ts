/** An estimate, at four characters to a token. Each model counts a little differently. */
export const tokensIn = (value: unknown): number =>
  Math.ceil((typeof value === "string" ? value : JSON.stringify(value)).length / 4);

export const aboutTokens = (tokens: number): string => `about ${tokens.toLocaleString("en")} tokens`;
