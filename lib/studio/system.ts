import type { Address } from "@/lib/auth/address";
import type { Config } from "@/lib/base/config";
import { PROVIDER_ID } from "@/lib/db/users";
import type { SandboxPool } from "@/lib/sandbox/pool";
import { HARD_MARGIN_BYTES, type Walls } from "@/lib/sandbox/walls";
import type { SingleSignOn, SsoStatus } from "@/lib/sso/single-sign-on";
import packageJson from "@/package.json" with { type: "json" };

/** What an admin is told of the process that answers. */
export interface SystemView {
  release: string;
  database: "sqlite" | "postgresql";
  metrics: boolean;
  sandboxes: { running: number; most: number; memoryMb: number; hardMemoryMb: number };
  walls: Walls;
  /** It has no issuer while it is off. */
  sso: Partial<SsoStatus> & { redirectUrl: string };
}

export async function describeSystem(
  { databaseUrl, metricsToken, sandbox }: Config,
  pool: SandboxPool,
  address: Address,
  sso: SingleSignOn | undefined,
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
    sso: { redirectUrl: `${address.url}/api/auth/callback/${PROVIDER_ID}`, ...(await sso?.status()) },
  };
}
