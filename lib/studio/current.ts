import type { Studio } from "./studio";

// Next's routes and the server are separate module graphs. This is the one thing that they share, and since routes
// import only its type, no database driver or bundler ends up in Next's build.
const holder = globalThis as { mortiseStudio?: Studio };

export function setCurrentStudio(studio: Studio): void {
  holder.mortiseStudio = studio;
}

export function currentStudio(): Studio {
  if (!holder.mortiseStudio) throw new Error("Start Mortise with `npm start` or `npm run dev`, not with `next`.");
  return holder.mortiseStudio;
}
