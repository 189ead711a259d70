// The ceiling: it parses the JSON and adds, and checks nothing.

import { createServer } from "node:http";

const http = createServer((request, response) => {
  let body = "";
  request.on("data", (chunk) => {
    body += chunk;
  });
  request.on("end", () => {
    const { id, params } = JSON.parse(body);
    const text = String(params.arguments.a + params.arguments.b);
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ jsonrpc: "2.0", id, result: { content: [{ type: "text", text }] } }));
  });
}).listen(0, "127.0.0.1", () => console.error(`Listening on http://127.0.0.1:${http.address().port}/mcp`));
