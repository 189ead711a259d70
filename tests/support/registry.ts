import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { toTarball } from "@/lib/export/archives";

/** An npm registry on loopback. `env` points a studio at it, as an operator's configuration would. */
export async function standInRegistry(cacheDir) {
  const [packuments, tarballs, requests] = [new Map(), new Map(), []];
  let held;
  const server = createServer(async ({ url }, response) => {
    requests.push(url);
    await held;
    const found = tarballs.get(url) ?? JSON.stringify(packuments.get(decodeURIComponent(url.slice(1))));
    response
      .writeHead(found ? 200 : 404, { "content-type": "application/json", "cache-control": "no-cache" })
      .end(found ?? "{}");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  return {
    url,
    requests,
    env: { npm_config_registry: url, npm_config_cache: cacheDir, npm_config_noproxy: "127.0.0.1" },
    async publish(name, files, fields = {}) {
      const manifest = { name, version: "1.0.0", license: "ISC", ...fields };
      const bytes = await toTarball({ "package.json": JSON.stringify(manifest), ...files });
      const path = `/${name}/-/${manifest.version}.tgz`;
      tarballs.set(path, bytes);
      const dist = { tarball: url + path, integrity: `sha512-${createHash("sha512").update(bytes).digest("base64")}` };
      const versions = { ...packuments.get(name)?.versions, [manifest.version]: { ...manifest, dist } };
      packuments.set(name, { name, "dist-tags": { latest: manifest.version }, versions });
    },
    /** Nothing is answered until the function that this gives is called. */
    hold() {
      let release;
      held = new Promise((resolve) => {
        release = resolve;
      });
      return release;
    },
    close: () => server.close().closeAllConnections(),
  };
}
