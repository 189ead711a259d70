// The main module of every sandbox. It is fixed, because Deno does not check a main module's imports.
//
// Standard input has main.ts's bundle, a NUL, and a V8 code cache if there is one. Deno's own cache needs a folder that
// it can write to, and without one Deno parses a module twice, which doubles a sandbox's start.

import process from "node:process";
import { Script } from "node:vm";
import type { ImportCode } from "./load";

const [socket] = Deno.args;

async function compile(): Promise<Script> {
  const input = new Uint8Array(await new Response(Deno.stdin.readable).arrayBuffer());
  const end = input.indexOf(0);
  const cachedData = end + 1 < input.length ? input.subarray(end + 1) : undefined;
  return new Script(new TextDecoder().decode(input.subarray(0, end)), { filename: "runtime.js", cachedData });
}

const importCode: ImportCode = (code) => import(URL.createObjectURL(new Blob([code], { type: "text/javascript" })));

const script = await compile();
const main: typeof import("./main") = script.runInThisContext()(process.getBuiltinModule);
if (socket) {
  await main.serve(socket, importCode).finally(() => Deno.exit(0));
} else {
  // With no socket it makes the cache, after a call, so that the functions which a call runs are in it.
  await main.warmUp();
  await new Response(new Uint8Array(script.createCachedData())).body?.pipeTo(Deno.stdout.writable);
  Deno.exit(0);
}
