/** The few parts of Deno's API that the sandbox entry uses. */
declare namespace Deno {
  interface Conn {
    read(into: Uint8Array): Promise<number | null>;
    write(bytes: Uint8Array): Promise<number>;
  }
  const args: string[];
  const stdin: { readSync(into: Uint8Array): number | null };
  const stdout: { writable: WritableStream<Uint8Array> };
  const permissions: { revokeSync(permission: { name: "read" | "write" }): unknown };
  function connect(options: { transport: "unix"; path: string }): Promise<Conn>;
  function exit(code: number): never;
  function inspect(value: unknown, options?: { depth?: number }): string;
}
