// `npm run bench`, or `npm run bench -- openapi` for one part. docs/performance.md has the method.

import { calls } from "./calls";
import { crowd } from "./crowd";
import { edits } from "./edits";
import { memory } from "./memory";
import { openapi } from "./openapi";
import { starts } from "./starts";
import { workbench } from "./workbench";

const wanted = process.argv.slice(2);
for (const part of [calls, starts, memory, crowd, edits, workbench, openapi])
  if (wanted.length === 0 || wanted.includes(part.name)) await part();
