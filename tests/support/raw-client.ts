import { once } from "node:events";
import { connect } from "node:net";

/** Sends a modern request on a socket of its own, but for its last `withheld` bytes, and reads nothing. */
export async function rawRequest({ url, token }, [message, own], withheld = 0) {
  const { hostname, port, host, pathname } = new URL(url);
  const body = JSON.stringify(message);
  const headers = {
    ...own,
    host,
    authorization: `Bearer ${token}`,
    accept: "application/json, text/event-stream",
    "content-type": "application/json",
    "content-length": body.length,
  };
  const lines = Object.entries(headers).map(([key, value]) => `${key}: ${value}\r\n`);
  const socket = connect(port, hostname).on("error", () => {});
  await once(socket, "connect");
  const request = `POST ${pathname} HTTP/1.1\r\n${lines.join("")}\r\n${body.slice(0, body.length - withheld)}`;
  await new Promise((sent) => socket.write(request, sent));
  return socket;
}
