import type { CallToolResult, ReadResourceResult } from "@modelcontextprotocol/client";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { type CallListener, type Target, withClient } from "@/components/playground/mcp-client";
import { QuestionCard } from "@/components/playground/question-card";
import type { OpenQuestion } from "@/components/playground/run";
import { TextBlock } from "@/components/results/result-view";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/states";
import type { JsonObject } from "@/runtime/definition/json";
import { limits } from "@/runtime/definition/limits";
import { shorten } from "@/runtime/definition/mask";

/** What a view can ask of the playground. A view is as untrusted as a handler. */
export interface ViewRequests {
  callTool(params: { name: string; arguments?: JsonObject }): Promise<CallToolResult>;
  readResource(params: { uri: string }): Promise<ReadResourceResult>;
  openLink(params: { url: string }): Promise<{ isError?: boolean }>;
  message(params: { content: object[] }): Promise<{ isError?: boolean }>;
}

interface Prompt {
  title: string;
  detail: string;
  verb: string;
  settle(isAllowed: boolean): void;
}

const MOST_OPEN_CALLS = 20;

/** Gives the handlers, and what they ask of the person, which goes above the view. */
export function useViewRequests(target: Target): [ViewRequests, ReactNode] {
  const [prompts, setPrompts] = useState<Prompt[]>([]);
  const [questions, setQuestions] = useState<OpenQuestion[]>([]);
  const [said, setSaid] = useState<string>();
  const state = useRef({ target, open: 0, asked: 0, closing: new AbortController() });
  useEffect(() => {
    Object.assign(state.current, { target });
  });
  useEffect(() => {
    const closing = new AbortController();
    Object.assign(state.current, { closing });
    return () => closing.abort();
  }, []);

  const allows = (prompt: Omit<Prompt, "settle">): Promise<boolean> =>
    new Promise((resolve) => {
      const settle = (isAllowed: boolean): void => {
        setPrompts((all) => all.filter((each) => each.settle !== settle));
        resolve(isAllowed);
      };
      setPrompts((all) => [...all, { ...prompt, settle }]);
    });
  const ask: CallListener["ask"] = (method, params) =>
    new Promise((resolve) => {
      const id = state.current.asked++;
      const answer = (response: JsonObject): void => {
        setQuestions((all) => all.filter((each) => each.id !== id));
        resolve(response);
      };
      setQuestions((all) => [...all, { id, method, params, answer }]);
    });
  const bounded = async <T,>(work: () => Promise<T>): Promise<T> => {
    if (state.current.open >= MOST_OPEN_CALLS)
      throw new Error(`A view can have ${MOST_OPEN_CALLS} requests open at once.`);
    state.current.open++;
    return work().finally(() => state.current.open--);
  };

  const callTool: ViewRequests["callTool"] = ({ name, arguments: args = {} }) => {
    const { signal } = state.current.closing;
    return withClient(
      state.current.target,
      async (client) => {
        // The list is what a host goes by. The playground's own calls could also reach a hidden tool.
        const tool = (await client.listTools()).tools.find((each) => each.name === name);
        const { visibility = ["app"] } = Object(tool?._meta?.ui);
        if (!tool || !Array.isArray(visibility) || !visibility.includes("app"))
          throw new Error(`${name} is not a tool that views can call.`);
        const prompt = {
          title: `The view asks to run ${name}.`,
          detail: JSON.stringify(args, null, 2),
          verb: "Run it",
        };
        if (tool.annotations?.readOnlyHint !== true && !(await allows(prompt)))
          throw new Error(`You did not allow ${name}.`);
        return client.callTool({ name, arguments: args }, { signal, timeout: limits.maxTaskMs });
      },
      { signal, ask },
    );
  };
  const requests: ViewRequests = {
    callTool: (params) => bounded(() => callTool(params)),
    readResource: ({ uri }) =>
      bounded(() => withClient(state.current.target, (client) => client.readResource({ uri }))),
    openLink: ({ url }) =>
      bounded(async () => {
        const href = /^https?:\/\//i.test(url) ? URL.parse(url)?.href : undefined;
        const isAllowed =
          href && (await allows({ title: "The view asks to open a page.", detail: href, verb: "Open it" }));
        if (isAllowed) window.open(href, "_blank", "noopener,noreferrer");
        return { isError: !isAllowed };
      }),
    async message({ content }) {
      setSaid(content.map((block) => ("text" in block ? block.text : "")).join("\n"));
      return {};
    },
  };

  const [prompt] = prompts;
  const shown = (
    <>
      {prompt && (
        <div role="alertdialog" aria-label={prompt.title} className="space-y-2 rounded-md border bg-page p-3">
          <p className="wrap-anywhere font-medium">{prompt.title}</p>
          <div className="max-h-40 overflow-y-auto">
            <TextBlock text={prompt.detail} />
          </div>
          <div className="flex justify-end gap-2">
            <Button onClick={() => prompt.settle(false)}>Refuse</Button>
            <Button variant="primary" onClick={() => prompt.settle(true)}>
              {prompt.verb}
            </Button>
          </div>
        </div>
      )}
      {questions.map((question) => (
        <QuestionCard key={question.id} question={question} />
      ))}
      {said !== undefined && <Notice>In a host, the view would now say to the model: {shorten(said, 2_000)}</Notice>}
    </>
  );
  return [requests, shown];
}
