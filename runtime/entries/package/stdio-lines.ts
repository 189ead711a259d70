import { Buffer } from "node:buffer";
import type { Readable, Writable } from "node:stream";
import {
  INVALID_REQUEST,
  type JSONRPCMessage,
  PARSE_ERROR,
  parseJSONRPCMessage,
  type Transport,
} from "@modelcontextprotocol/server";
import { isObject } from "../../definition/json";
import { limits, mebibytes } from "../../definition/limits";
import { REFUSED, type RpcError, type RpcId, requestsIn, rpcError } from "../../dispatch/rpc";

const NEWLINE = 10;
const TOO_LONG = `A message can be ${mebibytes(limits.stdioLineBytes)} at most.`;
const TOO_MUCH_UNREAD = `The client has left over ${mebibytes(limits.unreadBytes)} unread, so the server stops.`;

/**
 * Carries one JSON-RPC message on each line. The SDK's own transport leaves a malformed request unanswered, closes at a
 * long line, drops what is unanswered when its input ends, and holds any amount for a client that does not read.
 */
export class StdioLines implements Transport {
  onmessage: Transport["onmessage"];
  onerror: Transport["onerror"];
  readonly #input: Readable;
  readonly #output: Writable;
  readonly #onStalled: (reason: string) => void;
  /** The pieces of the line that is being read. Those of a line that is too long are only counted. */
  #pieces: Buffer[] = [];
  #lineBytes = 0;

  constructor(input: Readable, output: Writable, onStalled: (reason: string) => void) {
    this.#input = input;
    this.#output = output;
    this.#onStalled = onStalled;
  }

  async start(): Promise<void> {
    this.#input.on("data", (chunk: Buffer) => this.#read(chunk)).on("end", () => this.#endLine());
  }

  async close(): Promise<void> {}

  /** It resolves when the message has left the process. */
  send(message: JSONRPCMessage | RpcError): Promise<void> {
    if (this.#output.writableLength > limits.unreadBytes) this.#onStalled(TOO_MUCH_UNREAD);
    return new Promise((sent) => this.#output.write(`${JSON.stringify(message)}\n`, () => sent()));
  }

  #read(chunk: Buffer): void {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      this.#add(chunk.subarray(start, end));
      this.#endLine();
      start = end + 1;
    }
    this.#add(chunk.subarray(start));
  }

  #add(piece: Buffer): void {
    this.#lineBytes += piece.length;
    if (this.#lineBytes > limits.stdioLineBytes) this.#pieces = [];
    else this.#pieces.push(piece);
  }

  #endLine(): void {
    const [line, bytes] = [new TextDecoder().decode(Buffer.concat(this.#pieces)), this.#lineBytes];
    [this.#pieces, this.#lineBytes] = [[], 0];
    if (bytes > limits.stdioLineBytes) return this.#refuse(REFUSED, TOO_LONG);
    if (!line.trim()) return;
    let body: unknown;
    try {
      body = JSON.parse(line);
    } catch {
      return this.#refuse(PARSE_ERROR, "The line is not valid JSON.");
    }
    // The 2025-03-26 revision allows a batch.
    for (const value of Array.isArray(body) && body.length > 0 ? body : [body]) this.#deliver(value);
  }

  #deliver(value: unknown): void {
    let message: JSONRPCMessage;
    try {
      message = parseJSONRPCMessage(value);
    } catch {
      const fault = "The message is not a valid JSON-RPC message of MCP.";
      // A reply is never answered, or two programs could refuse each other without end.
      if (isObject(value) && ("result" in value || "error" in value)) return this.onerror?.(new Error(fault));
      return this.#refuse(INVALID_REQUEST, fault, requestsIn([value])[0]?.id);
    }
    this.onmessage?.(message);
  }

  #refuse(code: number, fault: string, id?: RpcId): void {
    this.onerror?.(new Error(fault));
    void this.send(rpcError(code, fault, id));
  }
}
