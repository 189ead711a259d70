import type { Config } from "@/lib/base/config";
import type { SandboxPool } from "@/lib/sandbox/pool";
import { HARD_MARGIN_BYTES, type Walls } from "@/lib/sandbox/walls";
import packageJson from "@/package.json" with { type: "json" };

/** What an admin is told of the process that answers. */
export interface SystemView {
  release: string;
  database: "sqlite" | "postgresql";
  metrics: boolean;
  sandboxes: { running: number; most: number; memoryMb: number; hardMemoryMb: number };
  walls: Walls;
}

export async function describeSystem(
  { databaseUrl, metricsToken, sandbox }: Config,
  pool: SandboxPool,
): Promise<SystemView> {
  const megabytes = (bytes: number): number => bytes / 1024 / 1024;
  return {
    release: packageJson.version,
    database: databaseUrl ? "postgresql" : "sqlite",
    metrics: metricsToken !== undefined,
    sandboxes: {
      running: pool.size,
      most: sandbox.running,
      memoryMb: megabytes(sandbox.memoryBytes),
      hardMemoryMb: megabytes(sandbox.memoryBytes + HARD_MARGIN_BYTES),
    },
    walls: await pool.walls,
  };
}
