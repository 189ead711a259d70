import type { IncomingMessage, ServerResponse } from "node:http";
import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import { bearerToken, hashToken } from "@/lib/auth/tokens";
import { StudioError } from "@/lib/base/errors";
import type { CallLog } from "@/lib/calls/call-log";
import type { CallEntry } from "@/lib/calls/entry";
import { SOUND_OUTCOMES } from "@/lib/db/calls";
import type { SandboxPool } from "@/lib/sandbox/pool";

/** Past these many names, for one server and for all, further items are counted as "(other)". */
const [MOST_ITEMS_OF_SERVER, MOST_ITEMS] = [100, 2_000];

/** What /metrics tells Prometheus. Only `item` can hold text that a caller chose, and that has a bound. */
export class Metrics {
  readonly #tokenHash: string | undefined;
  readonly #registry = new Registry();
  readonly #calls = new Counter({
    name: "mortise_calls_total",
    help: "Finished calls.",
    labelNames: ["server", "endpoint", "outcome"],
    registers: [this.#registry],
  });
  readonly #itemCalls = new Counter({
    name: "mortise_item_calls_total",
    help: "Finished live calls of each tool and prompt.",
    labelNames: ["server", "item", "failed"],
    registers: [this.#registry],
  });
  readonly #items = new Map<string, Set<string>>();
  #itemCount = 0;
  readonly #durations = new Histogram({
    name: "mortise_call_duration_seconds",
    help: "The time that calls to live endpoints took.",
    labelNames: ["server"],
    buckets: [0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30],
    registers: [this.#registry],
  });
  readonly #refusals = new Counter({
    name: "mortise_refusals_total",
    help: "Requests to /mcp that were turned away before a sandbox.",
    labelNames: ["status"],
    registers: [this.#registry],
  });

  constructor(token: string | undefined, sandboxes: SandboxPool, calls: CallLog) {
    this.#tokenHash = token && hashToken(token);
    if (!token) return;
    const registers = [this.#registry];
    const gauge = (name: string, help: string, read: () => number): Gauge =>
      new Gauge({
        name,
        help,
        registers,
        collect() {
          this.set(read());
        },
      });
    gauge("mortise_sandboxes", "Sandboxes that are starting or running.", () => sandboxes.size);
    gauge("mortise_calls_in_flight", "Calls that have begun and not finished.", () => calls.inFlight);
    gauge("mortise_call_log_queued", "Entries that wait to be written.", () => calls.queued);
    new Counter({
      name: "mortise_call_log_dropped_total",
      help: "Entries that were dropped because the log fell behind.",
      registers,
      collect() {
        this.reset();
        this.inc(calls.droppedSinceStart);
      },
    });
    collectDefaultMetrics({ register: this.#registry });
  }

  countCall(server: string, entry: CallEntry): void {
    if (!this.#tokenHash) return;
    const { endpoint, outcome, durationMs, count = 1 } = entry;
    this.#calls.inc({ server, endpoint: /^v\d/.test(endpoint) ? "version" : endpoint, outcome }, count);
    if (endpoint !== "live") return;
    if (outcome !== "refused") this.#durations.observe({ server }, durationMs / 1000);
    const failed = String(!SOUND_OUTCOMES.includes(outcome));
    this.#itemCalls.inc({ server, item: this.#labelOf(server, entry), failed }, count);
  }

  /** A name gets a label of its own once a handler has run under it. A resource's URI may hold anything, and gets none. */
  #labelOf(server: string, { method, name, outcome, timing }: CallEntry): string {
    const known = this.#items.get(server) ?? new Set<string>();
    if (known.has(name)) return name;
    const isItem = method !== "resources/read" && timing && outcome !== "not_found" && outcome !== "refused";
    if (!isItem || known.size >= MOST_ITEMS_OF_SERVER || this.#itemCount >= MOST_ITEMS) return "(other)";
    this.#items.set(server, known.add(name));
    this.#itemCount++;
    return name;
  }

  countRefusal(status: number): void {
    this.#refusals.inc({ status });
  }

  async serve({ headers }: IncomingMessage, response: ServerResponse): Promise<void> {
    if (!this.#tokenHash)
      throw new StudioError("not_found", "Metrics are off. Set MORTISE_METRICS_TOKEN to turn them on.");
    if (hashToken(bearerToken(headers.authorization) ?? "") !== this.#tokenHash) {
      response.setHeader("www-authenticate", 'Bearer realm="mortise"');
      throw new StudioError("unauthenticated", "Send MORTISE_METRICS_TOKEN as Authorization: Bearer <token>.");
    }
    const text = await this.#registry.metrics();
    response.writeHead(200, { "content-type": this.#registry.contentType }).end(text);
  }
}
