import { build } from "esbuild";

/** The scripts that go into views' documents. */
export type ViewKit = Record<"table" | "chart" | "bridge", string>;

/** `root` is the folder that holds runtime/. */
export async function bundleViewKit(root: string): Promise<ViewKit> {
  const bundle = async (name: string): Promise<string> => {
    const { outputFiles } = await build({
      entryPoints: [`runtime/views/browser/${name}.ts`],
      absWorkingDir: root,
      write: false,
      bundle: true,
      minify: true,
      target: "es2022",
      tsconfigRaw: {},
      logLevel: "warning",
    });
    return outputFiles[0]?.text ?? "";
  };
  return { table: await bundle("table"), chart: await bundle("chart"), bridge: await bundle("for-code") };
}
