import type { Change } from "@/lib/base/changes";
import type { Keyring } from "@/lib/base/keyring";
import type { Hosting } from "@/lib/hosting/hosting";
import { serverOfSlot, slotOf, type Target } from "@/lib/hosting/targets";
import { ITEM_LISTS } from "@/runtime/definition/types";
import { SessionRouter } from "@/runtime/http/session-router";

/** Keeps each endpoint's sessions and notification streams, which last through a publish and keep no sandbox running. */
export class Sessions {
  readonly #keyring: Keyring;
  readonly #hosting: Hosting;
  /** `target` is what the endpoint served last. */
  readonly #endpoints = new Map<string, { router: SessionRouter; target: Target }>();

  constructor(keyring: Keyring, hosting: Hosting) {
    this.#keyring = keyring;
    this.#hosting = hosting;
  }

  of(target: Target): SessionRouter {
    const slot = slotOf(target.state.server.id, target.label);
    const known = this.#endpoints.get(slot);
    if (known) {
      known.target = target;
      return known.router;
    }
    const router = new SessionRouter(this.#keyring.derive("sessions", slot), () =>
      this.#hosting.serverInfo(added.target),
    );
    const added: { router: SessionRouter; target: Target } = { router, target };
    this.#endpoints.set(slot, added);
    return router;
  }

  onChange({ serverId, what, event }: Change): void {
    const busOf = (label: string) => this.#endpoints.get(slotOf(serverId, label))?.router.bus;
    if (event) busOf(event[0])?.publish(event[1]);
    if (what === "draft" || what === "live")
      for (const list of ITEM_LISTS) busOf(what)?.publish({ kind: `${list}_list_changed` });
    if (what !== "deleted") return;
    for (const [slot, { router }] of this.#endpoints) {
      if (serverOfSlot(slot) !== serverId) continue;
      this.#endpoints.delete(slot);
      void router.closeStreams();
    }
  }

  async closeStreams(): Promise<void> {
    await Promise.all(Array.from(this.#endpoints.values(), ({ router }) => router.closeStreams()));
  }
}
