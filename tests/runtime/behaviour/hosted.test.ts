import { beforeAll, inject } from "vitest";
import { createServer } from "../../support/api";
import { httpTransport } from "../../support/clients";
import { definitionFor, envFor } from "./definition";
import { standInApi } from "./stand-in-api";
import { behaviourSuite } from "./suite";

let live;

beforeAll(async () => {
  const upstream = await standInApi();
  const server = await createServer(inject("studio"), definitionFor(upstream));
  await server.must("PATCH", "/settings", { privateNetwork: true });
  for (const [name, value] of Object.entries(envFor(upstream))) await server.must("PUT", `/env/${name}`, { value });
  live = await server.publish();
  return upstream.close;
});

behaviourSuite({ transport: (era) => httpTransport(era, live), callerType: "key" });
