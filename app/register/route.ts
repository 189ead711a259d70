import { corsRoute } from "@/lib/api/route";

const REFUSAL = {
  error: "invalid_client_metadata",
  error_description:
    "This server takes a key, and has no sign-in. Send a valid one as Authorization: Bearer <key>. The server's Connect page makes keys. (If it does use OAuth, this client is too old for that: it must follow MCP 2025-06-18 or later.)",
};

// A host that is refused and finds no metadata tries to register here, and shows its person this answer in place of the 401's.
export const POST = corsRoute(async () => Response.json(REFUSAL, { status: 400 }));
export const OPTIONS = POST;
