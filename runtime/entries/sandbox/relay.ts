import { Buffer } from "node:buffer";
import { limits } from "../../definition/limits";
import type { PersonalInfo } from "../../server/call";
import { notConnected } from "../../server/personal";
import { NOT_CONNECTED } from "../../server/questions/round";
import type { Channel } from "./channel";
import type { RelayReply, RelayRequest } from "./messages";

type Asked = Omit<Extract<RelayRequest, { type: "fetch" }>, "type" | "id">;

const NO_BODY = [204, 205, 304];

const errorOf = ({ message, code }: NonNullable<RelayReply["error"]>): Error =>
  code === NOT_CONNECTED ? notConnected(message) : new TypeError(message);

/** The sandbox's end of the requests that the studio sends for it. It keeps within the bounds that the studio demands. */
export class Relay {
  readonly #channel: Channel;
  readonly #open = new Map<number, { hear(reply: RelayReply): void; bytes: number }>();
  readonly #waiting: { bytes: number; start(): void }[] = [];
  #bytes = 0;
  #lastId = 0;

  constructor(channel: Channel) {
    this.#channel = channel;
  }

  /** Sends one request, and follows no redirect. */
  send(asked: Asked, body: Buffer | undefined, signal: AbortSignal | undefined): Promise<Response> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const id = ++this.#lastId;
      let [isPaused, isOver] = [false, false];
      let controller!: ReadableStreamDefaultController<Uint8Array>;
      const end = (): void => {
        isOver = true;
        signal?.removeEventListener("abort", abort);
      };
      const stop = (): void => {
        if (!isOver && this.#open.has(id)) this.#channel.send({ type: "abort", id });
        end();
      };
      const fail = (error: unknown): void => {
        reject(error);
        controller.error(error);
      };
      const abort = (): void => {
        stop();
        fail(signal?.reason);
      };
      const pull = (): void => {
        if (!isPaused || isOver || (controller.desiredSize ?? 0) <= 0) return;
        isPaused = false;
        this.#channel.send({ type: "pull", id });
      };
      const stream = new ReadableStream<Uint8Array>({
        start(given) {
          controller = given;
        },
        pull,
        cancel: stop,
      });
      const hear = ({ head, chunk, paused, done, error }: RelayReply): void => {
        if (isOver) return;
        try {
          if (head) resolve(new Response(NO_BODY.includes(head.status) ? null : stream, head));
        } catch (fault) {
          stop();
          return fail(fault);
        }
        if (chunk) controller.enqueue(new Uint8Array(Buffer.from(chunk, "base64")));
        if (done) end();
        if (error) fail(errorOf(error));
        else if (done) controller.close();
        isPaused = paused === true;
        pull();
      };
      signal?.addEventListener("abort", abort);
      this.#inTurn(body?.length ?? 0, () => isOver || this.#ask({ type: "fetch", id, ...asked }, hear, body));
    });
  }

  readonly recheck = (personal: PersonalInfo): Promise<void> =>
    new Promise((resolve) => {
      const hear = ({ values }: RelayReply): void => resolve(void Object.assign(personal.values, values));
      this.#inTurn(0, () => this.#ask({ type: "recheck", id: ++this.#lastId, call: personal.call }, hear));
    });

  receive(reply: RelayReply): void {
    const open = this.#open.get(reply.id);
    if (reply.done) {
      this.#open.delete(reply.id);
      this.#bytes -= open?.bytes ?? 0;
    }
    open?.hear(reply);
    this.#startWaiting();
  }

  #ask(message: RelayRequest, hear: (reply: RelayReply) => void, body?: Buffer): void {
    this.#open.set(message.id, { hear, bytes: body?.length ?? 0 });
    this.#bytes += body?.length ?? 0;
    this.#channel.send(message, body?.toString("base64"));
  }

  #inTurn(bytes: number, start: () => void): void {
    this.#waiting.push({ bytes, start });
    this.#startWaiting();
  }

  #startWaiting(): void {
    for (let [next] = this.#waiting; next; [next] = this.#waiting) {
      if (this.#open.size >= limits.lockedRequests || this.#bytes + next.bytes > limits.lockedRequestBytes) return;
      this.#waiting.shift()?.start();
    }
  }
}
