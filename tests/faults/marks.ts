import { onTestFinished } from "vitest";
import { codeTools, createServer } from "../support/api";
import { startStudio } from "../support/studio";

export const saying = (mark) => codeTools({ say: `return "mark ${mark}"` });
export const markOf = (value) => Number(/mark (\d+)/.exec(JSON.stringify(value))[1]);

/** `studio` is a field, so that a test can put the restarted one there. */
export async function published(options) {
  const running = { studio: await startStudio(options) };
  onTestFinished(() => running.studio.remove());
  const server = await createServer(running.studio, saying(0));
  return Object.assign(running, { server, live: await server.publish() });
}
