// Bundled as dist/runtime.js of an exported package that has tasks or searches its tools.

export { SearchCalls } from "../../search/search-calls";
export * from "./index";
export { PackageTasks } from "./package-tasks";
