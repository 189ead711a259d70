import { startStudio } from "./studio";

/** One studio for the tests that need no settings or restarts of their own. Each makes its own servers in it. */
export default async function setup({ provide }) {
  const studio = await startStudio();
  provide("studio", { url: studio.url, dataDir: studio.dataDir });
  return () => studio.remove();
}
