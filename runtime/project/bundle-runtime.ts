import { build } from "esbuild";

/** Bundles the runtime, with the SDK, for an exported package. `root` is the folder that holds runtime/. */
export async function bundleRuntime(
  root: string,
  withExtras: boolean,
): Promise<{ code: string; packageFiles: string[] }> {
  const { outputFiles, metafile } = await build({
    entryPoints: [`runtime/entries/package/${withExtras ? "with-extras" : "index"}.ts`],
    absWorkingDir: root,
    write: false,
    metafile: true,
    bundle: true,
    format: "esm",
    platform: "node",
    target: "node20.19",
    minifySyntax: true,
    tsconfigRaw: {},
    logLevel: "warning",
    plugins: [
      {
        name: "portable",
        setup(builder) {
          // The SDK's browser shims leave out Ajv, which the runtime does not use.
          builder.onResolve({ filter: /^@modelcontextprotocol\/server\/_shims$/ }, async ({ kind, resolveDir }) => {
            const { path } = await builder.resolve("@modelcontextprotocol/server", { kind, resolveDir });
            return { path: path.replace(/index\.mjs$/, "shimsBrowser.mjs") };
          });
          // Other runtimes find Node's modules only by their full names.
          builder.onResolve({ filter: /^(http|http2|stream|crypto)$/ }, ({ path }) => ({
            path: `node:${path}`,
            external: true,
          }));
        },
      },
    ],
  });
  const included = Object.entries(Object.values(metafile.outputs)[0]?.inputs ?? {}).filter(
    ([, use]) => use.bytesInOutput > 0,
  );
  return { code: outputFiles[0]?.text ?? "", packageFiles: included.map(([path]) => path) };
}
