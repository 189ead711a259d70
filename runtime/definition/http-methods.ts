/** The methods that a handler can send. `fetch` refuses CONNECT and TRACE. */
export const HTTP_METHODS = [
  ...[
    "GET",
    "POST",
    "PUT",
    "PATCH",
    "DELETE",
    "HEAD",
    "OPTIONS",
    "QUERY",
    "SEARCH",
    "REPORT",
    "PURGE",
    "LINK",
    "UNLINK",
  ],
  ...["COPY", "MOVE", "LOCK", "UNLOCK", "MKCOL", "PROPFIND", "PROPPATCH", "MERGE"],
];

/** These change nothing, and so can be sent again. */
export const isSafeMethod = (method: string): boolean => /^(GET|HEAD|OPTIONS|QUERY)$/i.test(method);
