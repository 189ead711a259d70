import { beforeAll, inject } from "vitest";
import { createServer } from "../../support/api";
import { httpTransport } from "../../support/clients";
import { definition, ENV } from "./definition";
import { behaviourSuite } from "./suite";

let live;

beforeAll(async () => {
  const server = await createServer(inject("studio"), definition);
  for (const [name, value] of Object.entries(ENV)) await server.must("PUT", `/env/${name}`, { value });
  live = await server.publish();
});

behaviourSuite({ transport: (era) => httpTransport(era, live), callerType: "key" });
