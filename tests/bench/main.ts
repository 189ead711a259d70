// `npm run bench`, or `npm run bench -- openapi` for one part. docs/performance.md has the method.

import { edits } from "./edits";
import { openapi } from "./openapi";
import { workbench } from "./workbench";

const wanted = process.argv.slice(2);
for (const part of [edits, workbench, openapi]) if (wanted.length === 0 || wanted.includes(part.name)) await part();
