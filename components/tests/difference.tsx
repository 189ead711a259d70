import type { ReactNode } from "react";
import { TextBlock } from "@/components/results/result-view";
import { DifferenceLines } from "@/components/ui/difference-list";
import { asData, type SavedTest, type TestResult } from "@/runtime/definition/saved-test";

export const valueText = (value: unknown): string =>
  typeof value === "string" ? value : (JSON.stringify(value, null, 2) ?? "");

/** What a test expected, against what came. */
export function Difference({
  test: { expect },
  result: { actual },
}: {
  test: SavedTest;
  result: TestResult;
}): ReactNode {
  if (!actual || actual.error !== Boolean(expect?.error)) return null;
  const sides = [expect?.equals, actual.value];
  const laidOut = sides.map((side) => valueText(asData(side)));
  // Two JSON texts can differ in their spacing alone, which laying them out would hide.
  const onlySpacing = laidOut[0] === laidOut[1] && sides.every((side) => typeof side === "string");
  const [expected = "", came = ""] = onlySpacing ? sides : laidOut;
  if (expected === came) return null;
  return (
    <section aria-label="Difference" className="rounded-md border bg-page">
      <p className="px-3 py-1 text-muted text-xs">
        {expect?.equals === undefined ? "What came" : "− expected, + what came"}
      </p>
      {expect?.equals === undefined ? (
        <div className="border-t px-3 py-1">
          <TextBlock text={came} />
        </div>
      ) : (
        <DifferenceLines before={expected} after={came} />
      )}
    </section>
  );
}
