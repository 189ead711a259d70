import { startDatabase } from "./databases";
import { removeDir, startSharedStudio, tempDir } from "./studio";

/** One studio for the tests that need no settings or restarts of their own. Each makes its own servers in it. */
export default async function setup({ provide, vite }) {
  process.env.TEST_EMPTY_DATABASES = tempDir();
  const postgres = vite.config.mode.startsWith("postgres") ? await startDatabase("postgres") : undefined;
  if (postgres) process.env.TEST_POSTGRES = postgres.url;
  const { url, dataDir, databaseUrl, remove } = await startSharedStudio();
  provide("studio", { url, dataDir, databaseUrl });
  return async () => {
    await remove();
    await postgres?.stop();
    removeDir(process.env.TEST_EMPTY_DATABASES);
  };
}
