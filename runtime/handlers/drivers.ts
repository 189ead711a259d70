import type { McpDriver } from "./mcp/driver";
import type { SqlDrivers } from "./sql/driver";

/** The large libraries that some kinds of handler need. Each is loaded at its first use. */
export interface Drivers extends SqlDrivers {
  mcp?(): Promise<McpDriver>;
}

export type DriverName = keyof Drivers;
