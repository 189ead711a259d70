import type { McpPool } from "../handlers/mcp/driver";
import { Pool } from "./mcp/pool";

export const openPool = (mostConnections: number): McpPool => new Pool(mostConnections);
