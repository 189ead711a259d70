import pg from "pg";

/** Whatever the server's own defaults are. */
export const SESSION_SETTINGS = "SET datestyle = ISO; SET timezone = 'UTC'";

export function connectionConfig(url: string): pg.ClientConfig {
  return {
    connectionString: url,
    application_name: "mortise",
    connectionTimeoutMillis: 5_000,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
  };
}

/** Commits if `work` succeeds. Closing the connection rolls back otherwise. */
export async function inTransaction<T>(url: string, work: (client: pg.Client) => Promise<T>, mode = ""): Promise<T> {
  // The query in flight gets the same error.
  const client = new pg.Client(connectionConfig(url)).on("error", () => {});
  await client.connect();
  try {
    await client.query(`BEGIN ${mode}; ${SESSION_SETTINGS}`);
    const result = await work(client);
    await client.query("COMMIT");
    return result;
  } finally {
    await client.end();
  }
}
