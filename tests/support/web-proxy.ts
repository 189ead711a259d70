import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { selfSigned } from "./certificate";

/** A company's outbound proxy, behind which there is one HTTPS site. `env` makes a studio use the one and trust the other. */
export async function startWebProxy(name, serve) {
  const { cert, key, remove } = selfSigned(`DNS:${name}`);
  const [site, proxy] = [createTlsServer({ cert: readFileSync(cert), key: readFileSync(key) }, serve), createServer()];
  const asked = [];
  proxy.on("connect", ({ url }, socket) => {
    asked.push(url);
    if (url !== `${name}:443`) return socket.end("HTTP/1.1 502 Bad Gateway\r\n\r\n");
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    site.emit("connection", socket);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  return {
    asked,
    env: { https_proxy: `http://127.0.0.1:${proxy.address().port}`, no_proxy: "", NODE_EXTRA_CA_CERTS: cert },
    stop() {
      proxy.close();
      remove();
    },
  };
}
