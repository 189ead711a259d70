import type { ServerEvent, ServerEventBus } from "@modelcontextprotocol/server";
import type { LoggingLevel } from "../definition/authoring";
import { EVENT_END, EVENT_START, KEEP_ALIVE, KEEP_ALIVE_MS, SSE_HEADERS } from "./sse";

const MOST_SESSIONS = 10_000;
const MOST_STREAMS = 2_000;

/** What a session asked for after its handshake. Unlike the session itself, this does not survive a restart. */
export interface Preferences {
  subscriptions: Set<string>;
  logLevel?: LoggingLevel;
  ended?: boolean;
}

export function notificationFor(event: ServerEvent): { method: string; params?: { uri: string } } {
  return event.kind === "resource_updated"
    ? { method: "notifications/resources/updated", params: { uri: event.uri } }
    : { method: `notifications/${event.kind.replace("_", "/")}` };
}

/** The notification streams of 2025-era sessions, and what each session subscribed to. */
export class LegacyStreams {
  readonly #bus: ServerEventBus;
  readonly #preferences = new Map<string, Preferences>();
  /** For each session with an open stream, the function that closes it. */
  readonly #streams = new Map<string, () => void>();

  constructor(bus: ServerEventBus) {
    this.#bus = bus;
  }

  read(sessionId: string): Preferences | undefined {
    return this.#preferences.get(sessionId);
  }

  edit(sessionId: string): Preferences {
    const preferences = this.#preferences.get(sessionId) ?? { subscriptions: new Set() };
    this.#preferences.delete(sessionId);
    this.#preferences.set(sessionId, preferences);
    if (this.#preferences.size > MOST_SESSIONS)
      this.#preferences.delete(this.#preferences.keys().next().value as string);
    return preferences;
  }

  /** Returns undefined when there are too many streams. A session's new stream replaces its old one. */
  open(sessionId: string): Response | undefined {
    this.#streams.get(sessionId)?.();
    if (this.#streams.size >= MOST_STREAMS) return undefined;
    const encoder = new TextEncoder();
    let release: () => void;
    const body = new ReadableStream<Uint8Array>({
      start: (controller) => {
        const close = (): void => {
          release();
          controller.close();
        };
        const write = (frame: string): void => controller.enqueue(encoder.encode(frame));
        const keepAlive = setInterval(() => write(KEEP_ALIVE), KEEP_ALIVE_MS);
        const unsubscribe = this.#bus.subscribe((event) => {
          if (event.kind === "resource_updated" && !this.read(sessionId)?.subscriptions.has(event.uri)) return;
          write(EVENT_START + JSON.stringify({ jsonrpc: "2.0", ...notificationFor(event) }) + EVENT_END);
        });
        release = () => {
          clearInterval(keepAlive);
          unsubscribe();
          if (this.#streams.get(sessionId) === close) this.#streams.delete(sessionId);
        };
        this.#streams.set(sessionId, close);
        // Clients try only a few times to open a stream again, so they are told to wait about as long as a restart takes.
        write("retry: 3000\n\n");
      },
      cancel: () => release(),
    });
    return new Response(body, { headers: SSE_HEADERS });
  }

  end(sessionId: string): void {
    this.#streams.get(sessionId)?.();
    Object.assign(this.edit(sessionId), { ended: true, subscriptions: new Set() });
  }

  closeStreams(): void {
    for (const close of this.#streams.values()) close();
  }
}
