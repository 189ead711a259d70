import { expect, onTestFinished, test } from "vitest";
import { answeringClient, callWith, textOf } from "../../support/clients";

export function questionCases(era, transport) {
  async function caller(answers = {}) {
    const client = answeringClient(era, answers);
    await client.connect(await transport(era));
    onTestFinished(() => client.close());
    return (name, args) => client.callTool({ name, arguments: args });
  }
  const eliciting = (answer) => caller({ "elicitation/create": answer });

  test("every kind is a plain await, those asked together come together, and once runs once", async () => {
    // Neither is answered until both have been asked.
    const both = {};
    const bothAsked = new Promise((resolve) => Object.assign(both, { resolve }));
    const modes = [];
    const call = await caller({
      async "elicitation/create"({ mode }) {
        if (modes.push(mode) === 2) both.resolve();
        await bothAsked;
        return mode === "url" ? { action: "accept" } : { action: "accept", content: { name: "Ada" } };
      },
      "sampling/createMessage": ({ messages }) => ({
        role: "assistant",
        model: "m",
        content: { type: "text", text: `${messages[0].content.text}!` },
      }),
      "roots/list": () => ({ roots: [{ uri: "file:///work" }] }),
    });
    expect((await call("interview", { mark: `interview-${era}` })).structuredContent).toEqual({
      count: 1,
      stored: 1,
      name: { action: "accept", content: { name: "Ada", age: 3 } },
      page: { action: "accept" },
      text: "Greet Ada!",
      roots: [{ uri: "file:///work" }],
    });
    expect(modes.sort()).toEqual(["form", "url"]);
  });

  test("waiting throws nothing into the handler, and calls at once each get their own answer", async () => {
    const call = await eliciting(({ message }) => ({ action: message }));
    const actions = ["decline", "cancel", "accept"];
    const results = await Promise.all(actions.map((message) => call("patient", { message })));
    expect(results.map(({ structuredContent }) => structuredContent.action)).toEqual(actions);
  });

  test("a restart repeats no progress and no abandoned write, and once throws the same error", async () => {
    const client = answeringClient(era, { "elicitation/create": () => ({ action: "decline" }) });
    const wire = await transport(era);
    await client.connect(wire);
    onTestFinished(() => client.close());
    // From the wire, since the v2 client reports its own rounds as progress too.
    const [progress, deliver] = [[], wire.onmessage];
    wire.onmessage = (message, extra) => {
      if (message.method === "notifications/progress") progress.push(message.params.progress);
      deliver(message, extra);
    };
    const result = await callWith(
      era,
      client,
      { name: "restarted", arguments: { mark: `restarted-${era}` } },
      { onprogress() {} },
    );
    expect([textOf(result), progress]).toEqual(["RangeErrorE_DUP 1", [1, 2, 3]]);
  });

  test("a client that cannot ask gives the code unsupported", async () => {
    const call = await caller();
    expect(textOf(await call("patient", { message: "?" }))).toBe("caught unsupported");
    if (era === "modern") await expect(call("uncaught")).rejects.toMatchObject({ code: -32021 });
    else
      expect(await call("uncaught")).toMatchObject({
        isError: true,
        content: [{ text: "This client does not support sampling." }],
      });
  });

  test("a question that cannot work says why", async () => {
    const call = await eliciting(() => ({ action: "decline" }));
    expect(textOf(await call("wavering"))).toMatch(/asks something different each time/);
    expect(textOf(await call("nested"))).toMatch(/flat schema/);
  });

  test("confirm runs the handler only after a yes, and otherwise says why not", async () => {
    const id = `ticket-${era}`;
    const asked = [];
    const answers = ["decline", "cancel", "accept"];
    const call = await eliciting(({ message }) => ({ action: answers[asked.push(message) - 1], content: {} }));
    const unable = await caller();
    for (const [result, reason] of [
      [await call("remove", { id }), /declined, so the tool did not run/],
      [await call("remove", { id }), /dismissed/],
      [await unable("remove", { id }), /this client cannot ask/],
    ]) {
      expect([result.isError, textOf(result)]).toEqual([true, expect.stringMatching(reason)]);
    }
    expect(textOf(await call("remove", { id }))).toBe("1");
    expect(asked).toEqual(Array(3).fill(`Delete ticket ${id}?`));
  });
}
