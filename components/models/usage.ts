import type { Usage } from "@/components/api/types";

export const describeUsage = ({ inputTokens, outputTokens }: Usage): string =>
  `${inputTokens.toLocaleString("en")} tokens in, ${outputTokens.toLocaleString("en")} out`;
