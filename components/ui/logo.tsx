import type { ReactNode } from "react";

export function Logo({ size = 18 }: { size?: number }): ReactNode {
  return (
    <svg width={size} height={size} viewBox="0 0 24 24" aria-hidden="true">
      <path fill="#5560dd" d="M2 5a3 3 0 0 1 3-3h8v6H7v8h6v6H5a3 3 0 0 1-3-3z" />
      <path fill="#9099ff" d="M15 2h4a3 3 0 0 1 3 3v14a3 3 0 0 1-3 3h-4v-8H9v-4h6z" />
    </svg>
  );
}
