import { expect } from "vitest";

/** Each page's `result`. After the first, only the cursor is sent, as a model may do. */
export async function allPages(call, args = {}, again = {}) {
  const pages = [];
  for (let next = args; next && pages.length < 50; ) {
    const { structuredContent, content } = await call(next);
    expect(structuredContent, content[0]?.text).toBeDefined();
    pages.push(structuredContent.result);
    next = structuredContent.nextCursor && { ...again, cursor: structuredContent.nextCursor };
  }
  return pages;
}
