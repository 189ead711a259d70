// The main module of every sandbox. It is fixed, because Deno does not check a main module's imports.
//
// Standard input has main.ts's bundle, a NUL, and a V8 code cache if there is one. Deno's own cache needs a folder that
// it can write to, and without one Deno parses a module twice, which doubles a sandbox's start.

import { Buffer } from "node:buffer";
import process from "node:process";
import { Script } from "node:vm";
import type { ImportCode } from "./load";

const [socket] = Deno.args;

/** Reading it as a stream would add a tenth to a sandbox's start. */
function readInput(): Uint8Array {
  const chunks: Uint8Array[] = [];
  for (;;) {
    const chunk = new Uint8Array(262_144);
    const size = Deno.stdin.readSync(chunk);
    if (size === null) return Buffer.concat(chunks);
    chunks.push(chunk.subarray(0, size));
  }
}

function compile(): Script {
  const input = readInput();
  const end = input.indexOf(0);
  const cachedData = end + 1 < input.length ? input.subarray(end + 1) : undefined;
  return new Script(new TextDecoder().decode(input.subarray(0, end)), { filename: "runtime.js", cachedData });
}

const importCode: ImportCode = (code) => import(URL.createObjectURL(new Blob([code], { type: "text/javascript" })));

const { getBuiltinModule } = process;
/** Most calls need no cryptography, and loading it would add another tenth. */
const lazyCrypto = new Proxy({}, { get: (_, name) => Reflect.get(getBuiltinModule("node:crypto"), name) });
const known: Record<string, unknown> = { "node:crypto": lazyCrypto, "node:process": process };
const builtin = (name: string): unknown => known[name] ?? getBuiltinModule(name);

const script = compile();
const main: typeof import("./main") = script.runInThisContext()(builtin);
if (socket) {
  await main.serve(socket, importCode).finally(() => Deno.exit(0));
} else {
  // With no socket it makes the cache, after a call, so that the functions which a call runs are in it.
  await main.warmUp();
  await new Response(new Uint8Array(script.createCachedData())).body?.pipeTo(Deno.stdout.writable);
  Deno.exit(0);
}
