/** Where to go after signing in. It is only ever one of our own pages, so that a link cannot send someone to another site. */
export const nextPage = (asked: unknown): string =>
  /^\/(servers\/|people$|audit$|system$|account$|connect\/|consent\?|api\/auth\/oauth2\/authorize\?)/.test(
    String(asked),
  )
    ? String(asked)
    : "/";
