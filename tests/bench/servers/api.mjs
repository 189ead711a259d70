// An API that wants a token, and answers with 1 KB.

import { createServer } from "node:http";

const body = JSON.stringify({
  state: "accepted",
  items: Array.from({ length: 30 }, (_, id) => ({ id, title: `Item number ${id}` })),
});

const http = createServer(({ headers }, response) => {
  response.writeHead(headers.authorization === "Bearer sk_0123456789abcdef" ? 200 : 401, {
    "content-type": "application/json",
  });
  response.end(body);
}).listen(0, "127.0.0.1", () => console.error(`Listening on http://127.0.0.1:${http.address().port}`));
