import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { load } from "js-yaml";
import pidusage from "pidusage";
import { api } from "../support/api";
import { ROOT, startStudio } from "../support/studio";
import { figure, median, timed } from "./report";

// Stripe's description belongs to Stripe, so it is not in the repository.
const FILE = join(ROOT, "../shared/openapi/stripe.yaml");

export async function openapi() {
  if (!existsSync(FILE)) return console.log("Skipped the OpenAPI import: ../shared/openapi/stripe.yaml is missing.");
  const bytes = readFileSync(FILE);
  const studio = await startStudio();
  const [imports, parses, waits, sizes] = [[], [], [], []];
  let importing = true;
  const watching = (async () => {
    while (importing) {
      waits.push(await timed(() => fetch(`${studio.url}/healthz`).then((response) => response.text())));
      sizes.push((await pidusage(studio.run.child.pid)).memory);
      await new Promise((resolve) => setTimeout(resolve, 20));
    }
  })();
  let tools;
  for (let run = 0; run < 3; run++)
    imports.push(
      await timed(async () => ({ tools } = (await api(studio, "POST", "/import/openapi", bytes)).body.definition)),
    );
  importing = false;
  await watching;
  await studio.remove();
  pidusage.clear();
  for (let run = 0; run < 3; run++) parses.push(await timed(() => load(String(bytes))));
  figure(`Importing Stripe's ${tools.length} operations`, median(imports), "ms", {
    baseline: { what: "parsing its YAML", value: median(parses) },
    target: 10_000,
  });
  figure("The studio's peak resident memory meanwhile", Math.max(...sizes) / 1e6, "MB", { target: 1_000 });
  figure("The slowest /healthz meanwhile", Math.max(...waits), "ms");
}
