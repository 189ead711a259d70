import { once } from "node:events";
import { createServer } from "node:http";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect } from "@playwright/test";
import { Agent } from "undici";
import { newClient } from "../support/clients";

/** What an official client needs for OAuth. It keeps its state in `kept`, and sends the person to sign in on `page`. */
export function keepingProvider(clientName, page, redirectUrl) {
  const kept = {};
  const authProvider = {
    redirectUrl,
    clientMetadata: {
      client_name: clientName,
      redirect_uris: [redirectUrl],
      grant_types: ["authorization_code", "refresh_token"],
      response_types: ["code"],
      token_endpoint_auth_method: "none",
    },
    redirectToAuthorization: (address) => page.goto(String(address)),
  };
  for (const part of ["ClientInformation", "Tokens", "CodeVerifier", "DiscoveryState"]) {
    const name = part[0].toLowerCase() + part.slice(1);
    authProvider[name] = () => kept[name];
    authProvider[`save${part}`] = (value) => Object.assign(kept, { [name]: value });
  }
  return { kept, authProvider };
}

/** A host that was given a URL, whose certificate may be `ca`, and has sent its person to the studio. */
export async function hostIn(page, url, ca) {
  const callback = createServer((_request, response) => response.end("Back in the host"));
  await once(callback.listen(0, "127.0.0.1"), "listening");
  const redirectUrl = `http://127.0.0.1:${callback.address().port}/callback`;
  const [{ authProvider }, dispatcher] = [keepingProvider("Host", page, redirectUrl), new Agent({ connect: { ca } })];
  const options = { authProvider, fetch: (to, init) => fetch(to, { ...init, dispatcher }) };
  const [first, client] = [new StreamableHTTPClientTransport(new URL(url), options), newClient("modern")];
  await expect(newClient("modern").connect(first)).rejects.toThrow(/Unauthorized/);
  return {
    async approve() {
      await page.getByRole("button", { name: "Approve" }).click();
      await page.waitForURL(`${redirectUrl}?*`);
      await first.finishAuth(new URL(page.url()).searchParams);
      await client.connect(new StreamableHTTPClientTransport(new URL(url), options));
      return client;
    },
    async close() {
      await client.close();
      await dispatcher.destroy();
      callback.close().closeAllConnections();
    },
  };
}
