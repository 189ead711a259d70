import type {
  CallToolResult,
  CompleteRequestParams,
  CompleteResult,
  GetPromptResult,
  ReadResourceResult,
} from "@modelcontextprotocol/server";
import type { BundleModule } from "../bundle/interface";
import type { Page } from "../definition/authoring";
import { type JsonObject, own } from "../definition/json";
import { pagingOf } from "../definition/listed-schemas";
import { compiled, scopeOf } from "../definition/template";
import { type Definition, type Item, servedItems, type Tool, withoutDisabled } from "../definition/types";
import type { Upstream } from "../handlers/http/upstream";
import type { CodeFunction, Services } from "../handlers/kind";
import { kindOf } from "../handlers/kinds";
import type { McpServers } from "../handlers/mcp/servers";
import type { Databases } from "../handlers/sql/databases";
import { audienceOf, CALL_INFO, isInAudience } from "./audience";
import { Catalog } from "./catalog";
import { confirm } from "./confirm";
import type { HandlerContext } from "./context";
import type { Cursors } from "./cursors";
import { CallFailure } from "./failure";
import { promptResult, resourceResult, toolResult } from "./results";
import { readArguments } from "./tool-arguments";

/** To a caller outside its groups, a resource or a prompt does not exist. */
const openTo = <T extends Item>(context: HandlerContext, item: T | undefined): T | undefined =>
  item && isInAudience(context[CALL_INFO], audienceOf(item)) ? item : undefined;

/** Runs a definition's tools, resources and prompts. It knows nothing of transports, deadlines or logs. */
export class Items implements Services {
  readonly catalog: Catalog;
  readonly #bundle: BundleModule;
  readonly #faults: ReadonlyMap<Item, string>;
  readonly #loaded = new Map<string, Promise<CodeFunction>>();
  readonly #cursors: Cursors;
  /** Any resource may then hold what a limited item gave it. */
  readonly #hasGroups: boolean;
  readonly upstream: Upstream;
  readonly databases: Databases;
  readonly mcpServers: McpServers;

  constructor(
    definition: Definition,
    bundle: BundleModule,
    faults: ReadonlyMap<Item, string>,
    {
      upstream,
      databases,
      mcpServers,
      cursors,
    }: Pick<Services, "upstream" | "databases" | "mcpServers"> & { cursors: Cursors },
  ) {
    this.#cursors = cursors;
    this.upstream = upstream;
    this.databases = databases;
    this.mcpServers = mcpServers;
    this.catalog = new Catalog(withoutDisabled(definition));
    this.#bundle = bundle;
    this.#faults = faults;
    this.#hasGroups = servedItems(definition).some(({ item }) => item.groups);
  }

  tool(name: string): Tool {
    return this.#usable(this.catalog.tools.get(name), `Tool ${name} not found`);
  }

  async callTool(name: string, given: JsonObject, context: HandlerContext): Promise<CallToolResult> {
    const tool = this.tool(name);
    const run = await this.admit(tool, name, given, context);
    return toolResult(tool, await run());
  }

  /** Checks the arguments and asks for any confirmation. The function that it gives runs the handler. */
  async admit(
    tool: Tool,
    name: string,
    given: JsonObject,
    context: HandlerContext,
    confirmKey?: string,
  ): Promise<() => unknown> {
    const { args, chosen, position } = readArguments(tool, name, given, scopeOf(context), this.#cursors);
    if (tool.confirm !== undefined)
      await confirm(
        compiled(tool.confirm).render(scopeOf(context, args)).trim() || `Run ${name}?`,
        context,
        confirmKey,
      );
    const { page } = kindOf(tool.handler);
    if (!page || !pagingOf(tool)) return () => this.#run(tool, args, context);
    return async (): Promise<Page<unknown>> => {
      const { result, next } = await page(tool.handler, args, context, this, tool, position);
      return { result, ...(next !== undefined && { nextCursor: this.#cursors.seal(tool.name, [chosen, next]) }) };
    };
  }

  async readResource(uri: string, context: HandlerContext): Promise<ReadResourceResult> {
    const found = this.catalog.findResource(uri);
    const resource = this.#usable(openTo(context, found?.resource), `Resource not found: ${uri}`);
    const result = await resourceResult(resource, uri, await this.#run(resource, found?.args ?? {}, context, uri));
    const { ttlMs, cacheScope } = { ...resource.cache, ...(this.#hasGroups && { cacheScope: "private" as const }) };
    // The 2025 revisions have no cache hints.
    return context.client.protocolVersion < "2026" ? result : { ttlMs, cacheScope, ...result };
  }

  async getPrompt(name: string, args: Record<string, string>, context: HandlerContext): Promise<GetPromptResult> {
    const prompt = this.#usable(openTo(context, this.catalog.prompts.get(name)), `Prompt ${name} not found`);
    const missing = (prompt.arguments ?? []).filter((each) => each.required && own(args, each.name) === undefined);
    if (missing.length > 0) {
      const faults = missing.map((each) => `"${each.name}" is required.`);
      throw new CallFailure("invalid_arguments", `Invalid arguments for ${name}. ${faults.join(" ")}`);
    }
    return promptResult(prompt, await this.#run(prompt, { ...args }, context));
  }

  async complete(
    { ref, argument, context: known }: CompleteRequestParams,
    context: HandlerContext,
  ): Promise<CompleteResult> {
    const item =
      ref.type === "ref/prompt"
        ? this.#usable(openTo(context, this.catalog.prompts.get(ref.name)), `Prompt ${ref.name} not found`)
        : this.#usable(openTo(context, this.catalog.byAddress.get(ref.uri)), `Resource template ${ref.uri} not found`);
    const source = own(item.completions, argument.name) ?? [];
    const values = Array.isArray(source)
      ? source.filter((value) => value.toLowerCase().startsWith(argument.value.toLowerCase()))
      : ((await (
          await this.load(source.file)
        )({ value: argument.value, arguments: known?.arguments ?? {} }, context)) ?? []);
    if (!Array.isArray(values)) throw new CallFailure("invalid_result", "A completer must return a list of texts.");
    // The protocol allows 100 in an answer.
    return {
      completion: { values: values.slice(0, 100).map(String), total: values.length, hasMore: values.length > 100 },
    };
  }

  /** Runs a handler's file, once. A failure is remembered too, since a module cannot be run again. */
  load(file: string): Promise<CodeFunction> {
    let loading = this.#loaded.get(file);
    if (!loading) {
      loading = (async () => {
        const handler = (await this.#bundle.handlers.get(file)?.())?.default;
        if (typeof handler === "function") return handler as CodeFunction;
        throw new CallFailure("build_error", `The default export of ${file} must be a function: (args, ctx) => …`);
      })();
      this.#loaded.set(file, loading);
    }
    return loading;
  }

  #usable<T extends Item>(item: T | undefined, notFound: string): T {
    if (!item) throw new CallFailure("not_found", notFound);
    const fault = this.#faults.get(item);
    if (fault) throw new CallFailure("build_error", fault);
    return item;
  }

  #run(item: Item, args: JsonObject, context: HandlerContext, uri?: string): unknown {
    return kindOf(item.handler).run(item.handler, args, context, this, item, uri);
  }
}
