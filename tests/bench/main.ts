// `npm run bench`, or `npm run bench -- openapi` for one part. docs/performance.md has the method.

import { against } from "./against";
import { calls } from "./calls";
import { crowd } from "./crowd";
import { edits } from "./edits";
import { locks } from "./locks";
import { memory } from "./memory";
import { methods } from "./methods";
import { neighbours } from "./neighbours";
import { openapi } from "./openapi";
import { overload } from "./overload";
import { starts } from "./starts";
import { workbench } from "./workbench";
import { wrapped } from "./wrapped";

const wanted = process.argv.slice(2);
for (const part of [
  calls,
  methods,
  locks,
  wrapped,
  against,
  starts,
  memory,
  crowd,
  neighbours,
  overload,
  edits,
  workbench,
  openapi,
])
  if (wanted.length === 0 || wanted.includes(part.name)) await part();
