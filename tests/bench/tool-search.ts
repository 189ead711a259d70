// How often tool search finds the right tool: tsx tests/bench/tool-search.ts stripe path/to/its/openapi.yaml

import { readFileSync } from "node:fs";
import { convertOpenApi } from "@/lib/import/openapi/convert";
import { ToolIndex } from "@/runtime/search/tool-index";
import labelled from "./search-queries.json" with { type: "json" };

const [api, file] = process.argv.slice(2);
const { definition } = convertOpenApi(readFileSync(file));
const index = new ToolIndex(definition);
const operations = new Map(definition.tools.map((tool) => [tool.name, tool["x-openapi"].operation]));
const places = Object.entries(labelled[api]).map(([query, right]) => {
  if (!right.some((each) => [...operations.values()].includes(each)))
    throw new Error(`The description has no ${right}.`);
  const place = index.search(query, () => true).findIndex(({ name }) => right.includes(operations.get(name)));
  if (place === -1) console.log(`Missed: ${query}`);
  return place;
});
const within = (most) => places.filter((place) => place !== -1 && place < most).length;
console.log(`${operations.size} tools, ${places.length} queries: ${within(1)} first, ${within(5)} in the first five`);
