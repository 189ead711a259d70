// `npm run bench`, or `npm run bench -- openapi` for one part. docs/performance.md has the method.
import { openapi } from "./openapi";

const wanted = process.argv.slice(2);
for (const part of [openapi]) if (wanted.length === 0 || wanted.includes(part.name)) await part();
