import {
  Ban,
  Bug,
  Check,
  CircleSlash,
  FileWarning,
  Hammer,
  Hourglass,
  ListX,
  type LucideIcon,
  MemoryStick,
  MessageCircleQuestion,
  SearchX,
  ShieldBan,
  Timer,
  Unplug,
  UserX,
  Zap,
} from "lucide-react";
import type { ReactNode } from "react";
import type { Outcome } from "@/components/api/types";
import { Badge, type Tone } from "@/components/ui/states";

export const OUTCOME_STYLES: Record<Outcome, { label: string; tone: Tone; icon: LucideIcon; next?: string }> = {
  ok: { label: "OK", tone: "good", icon: Check },
  error: { label: "Error", tone: "bad", icon: Bug },
  not_found: {
    label: "Not found",
    tone: "warn",
    icon: SearchX,
    next: "Nothing has this name or URI, the caller is outside its groups, or its handler returned nothing.",
  },
  invalid_arguments: {
    label: "Bad arguments",
    tone: "warn",
    icon: ListX,
    next: "The handler did not run. Change the arguments, or the inputs.",
  },
  invalid_result: {
    label: "Bad result",
    tone: "warn",
    icon: FileWarning,
    next: "Change what the handler returns, or the outputs.",
  },
  build_error: { label: "Build error", tone: "bad", icon: Hammer },
  blocked_host: { label: "Blocked host", tone: "warn", icon: ShieldBan },
  timeout: { label: "Timed out", tone: "warn", icon: Timer },
  cancelled: { label: "Cancelled", tone: "neutral", icon: CircleSlash },
  asked: { label: "Asked", tone: "neutral", icon: MessageCircleQuestion },
  started: { label: "Task started", tone: "neutral", icon: Hourglass },
  declined: { label: "Not confirmed", tone: "neutral", icon: CircleSlash },
  not_connected: { label: "Not connected", tone: "neutral", icon: Unplug },
  unknown_caller: {
    label: "Unknown caller",
    tone: "warn",
    icon: UserX,
    next: "In the playground, Run as… gives it an email and groups.",
  },
  refused: { label: "Refused", tone: "warn", icon: Ban },
  out_of_memory: {
    label: "Out of memory",
    tone: "bad",
    icon: MemoryStick,
    next: "The next call starts the server afresh.",
  },
  crashed: { label: "Crashed", tone: "bad", icon: Zap, next: "The next call starts the server afresh." },
};

export function OutcomeBadge({ outcome }: { outcome: Outcome }): ReactNode {
  const { label, tone } = OUTCOME_STYLES[outcome];
  return <Badge tone={tone}>{label}</Badge>;
}

export function formatDuration(ms: number): string {
  return ms < 1_000 ? `${Math.max(1, Math.round(ms))} ms` : `${(ms / 1_000).toFixed(1)} s`;
}
