// Bundled as dist/runtime.js of an exported package.
export { runCli } from "./cli";
export { createFetchHandler } from "./fetch-handler";
