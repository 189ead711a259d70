// Bundled as dist/runtime.js of an exported package that has tasks.
export * from "./index";
export { PackageTasks } from "./package-tasks";
