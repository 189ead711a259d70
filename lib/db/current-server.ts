import { StudioError } from "@/lib/base/errors";
import type { Queries } from "./database";
import type { ServerRecord } from "./servers";

export const noSuchServer = (name: string): StudioError =>
  new StudioError("not_found", `There is no server named "${name}".`);

export const noSuchVersion = (number: number): StudioError =>
  new StudioError("not_found", `This server has no version ${number}.`);

/**
 * The server as it is now. A request's record is from before whatever it has waited for, so a write starts from this one.
 * It goes by the id, since the name may belong to a new server by then.
 */
export async function currentServer({ servers }: Queries, { id, name }: ServerRecord): Promise<ServerRecord> {
  const server = await servers.find({ id });
  if (!server) throw new StudioError("not_found", `The server ${name} was deleted meanwhile.`);
  return server;
}
