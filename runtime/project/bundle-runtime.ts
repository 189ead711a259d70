import { build } from "esbuild";

export interface Bundled {
  code: string;
  packageFiles: string[];
}

/** Bundles the runtime, with the SDK, for an exported package. `root` is the folder that holds runtime/. */
export const bundleRuntime = (root: string, withExtras: boolean): Promise<Bundled> =>
  bundleWithSdk(root, `runtime/entries/package/${withExtras ? "with-extras" : "index"}.ts`);

/** The official client as one module, for a sandbox or an exported package. */
export const bundleMcpDriver = (root: string): Promise<Bundled> => bundleWithSdk(root, "runtime/drivers/mcp.ts");

async function bundleWithSdk(root: string, entry: string): Promise<Bundled> {
  const { outputFiles, metafile } = await build({
    entryPoints: [entry],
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
          builder.onResolve(
            { filter: /^@modelcontextprotocol\/(server|client)\/_shims$/ },
            async ({ path: shims, kind, resolveDir }) => {
              const { path } = await builder.resolve(shims.replace("/_shims", ""), { kind, resolveDir });
              return { path: path.replace(/index\.mjs$/, "shimsBrowser.mjs") };
            },
          );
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
