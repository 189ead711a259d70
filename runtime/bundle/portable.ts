import type { BuildOptions } from "esbuild";

/** CommonJS code expects `require` and a file name, and a bundle that is loaded from a blob has neither. */
export const COMMONJS_SUPPORT = {
  banner: {
    js: 'import { createRequire as __createRequire } from "node:module"; const require = __createRequire("file:///bundle.js");',
  },
  define: { __dirname: '"/"', __filename: '"/bundle.js"', "import.meta.url": '"file:///bundle.js"' },
} satisfies BuildOptions;
