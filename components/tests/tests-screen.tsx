"use client";

import { useMutation } from "@tanstack/react-query";
import { FlaskConical, Play } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { api } from "@/components/api/client";
import type { TestRun } from "@/components/api/types";
import { useDraft, useServer } from "@/components/draft/draft-context";
import { EditorsOnly } from "@/components/draft/editors-only";
import { EvalsSection } from "@/components/evals/evals-section";
import { Button } from "@/components/ui/button";
import { List, Screen, Section } from "@/components/ui/layout";
import { Empty, Notice } from "@/components/ui/states";
import { useShortcut } from "@/components/ui/use-shortcut";
import type { Row } from "@/runtime/definition/rows";
import { TestRow } from "./test-row";

const testRows = (rows: Row[]): Row<"tests">[] => rows.filter((row) => row.kind === "tests");

export function TestsScreen(): ReactNode {
  const { name, store, canEdit } = useServer();
  const tests = testRows(useDraft().rows);
  const [results, setResults] = useState(new Map<string, TestRun & { of: string }>());
  // A result is for the test as it was when it ran.
  const resultOf = ({ id, body }: Row): TestRun | undefined =>
    results.get(id)?.of === JSON.stringify(body) ? results.get(id) : undefined;
  const { mutate, error, isPending } = useMutation({
    async mutationFn({ id, live }: { id?: string; live?: boolean }) {
      await store.flush();
      // Tests are named by their places, so this must have the order that the studio has.
      await store.refresh();
      const ran = testRows(store.getState().rows);
      const ids = ran.map((row) => row.id);
      const indexes = id === undefined ? undefined : [ids.indexOf(id)];
      const answer = await api<{ results: TestRun[] }>("POST", `/servers/${name}/test-runs`, { indexes, live });
      setResults(
        (old) =>
          new Map([
            ...old,
            ...answer.results.map(
              (result) =>
                [ids[result.index] as string, { ...result, of: JSON.stringify(ran[result.index]?.body) }] as const,
            ),
          ]),
      );
    },
  });
  const runAll = (): void => void (tests.length > 0 && canEdit && mutate({}));
  // Replays have no side effects, so opening the tab runs them.
  const opened = useEffectEvent(runAll);
  useEffect(() => opened(), []);
  useShortcut("Enter", runAll);
  const counts = ["passed", "failed", "skipped"].map(
    (status) => `${tests.filter((row) => resultOf(row)?.status === status).length} ${status}`,
  );
  return (
    <Screen>
      <EditorsOnly className="min-w-0 space-y-10">
        <Section
          title="Tests"
          lead="Each replays a saved run against the draft, with no network, made-up values and an empty store. Publish runs them."
        >
          {tests.length === 0 ? (
            <Empty icon={FlaskConical} title="No tests yet">
              Run something in the playground, then press Save as test.
            </Empty>
          ) : (
            <>
              <div className="flex items-center gap-2">
                <p role="status" aria-label="Results" className="flex-1 text-muted">
                  {isPending ? "Running…" : counts.filter((count) => !count.startsWith("0 ")).join(" · ")}
                </p>
                {tests.some(({ body }) => body.live) && (
                  <Button disabled={isPending} onClick={() => mutate({ live: true })}>
                    Run the real ones too
                  </Button>
                )}
                <Button variant="primary" icon={Play} busy={isPending} onClick={runAll}>
                  Run all
                </Button>
              </div>
              {error && <Notice tone="bad">{error.message}</Notice>}
              <List>
                {tests.map((row) => (
                  <TestRow
                    key={row.id}
                    row={row}
                    result={resultOf(row)}
                    busy={isPending}
                    onRun={() => mutate({ id: row.id, live: true })}
                  />
                ))}
              </List>
            </>
          )}
        </Section>
        <EvalsSection />
      </EditorsOnly>
    </Screen>
  );
}
