const FORM = "application/x-www-form-urlencoded;charset=UTF-8";

/**
 * Deno sends a request again if a connection that it had kept closes before the answer, though the other side may have
 * acted on it. It does not do so with a body that it reads as a stream, which a Blob is.
 */
export function sentOnce(network: typeof fetch): typeof fetch {
  return (input, init) => {
    const { method = "", body } = init ?? {};
    const isText = typeof body === "string" || body instanceof URLSearchParams;
    if (!/^(POST|PATCH)$/i.test(method) || !(isText || body instanceof Uint8Array)) return network(input, init);
    const type = !isText ? "" : typeof body === "string" ? "text/plain;charset=UTF-8" : FORM;
    const blob = new Blob([isText ? String(body) : (body as BlobPart)]);
    if (!type || (init?.headers instanceof Headers && init.headers.has("content-type")))
      return network(input, { ...init, body: blob });
    const headers = new Headers(init?.headers ?? (input instanceof Request ? input.headers : undefined));
    if (!headers.has("content-type")) headers.set("content-type", type);
    return network(input, { ...init, headers, body: blob });
  };
}
