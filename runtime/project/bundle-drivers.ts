import { build } from "esbuild";
import { COMMONJS_SUPPORT } from "../bundle/portable";
import type { Dialect } from "../definition/database-url";

/** Each SQL driver as one module, for a sandbox or an exported package. `root` is the folder that holds runtime/. */
export async function bundleDrivers(root: string): Promise<{ code: Record<Dialect, string>; packageFiles: string[] }> {
  const { outputFiles, metafile } = await build({
    ...COMMONJS_SUPPORT,
    entryPoints: ["runtime/drivers/postgres.ts", "runtime/drivers/mysql.ts"],
    absWorkingDir: root,
    outdir: "dist",
    write: false,
    metafile: true,
    bundle: true,
    format: "esm",
    platform: "node",
    target: "node20.19",
    // pg asks for this only when its `native` property is read.
    external: ["pg-native"],
    tsconfigRaw: {},
    logLevel: "warning",
  });
  const text = (name: string): string => outputFiles.find(({ path }) => path.endsWith(`${name}.js`))?.text ?? "";
  return { code: { postgres: text("postgres"), mysql: text("mysql") }, packageFiles: Object.keys(metafile.inputs) };
}
