import type { InputRequiredResult, ServerContext } from "@modelcontextprotocol/server";
import * as z from "zod";
import type { Agent } from "./services";

export interface AgentTool<Shape extends z.ZodRawShape = z.ZodRawShape> {
  name: string;
  description: string;
  effect: "reads" | "writes" | "acts";
  inputs: Shape;
  /** Text is given as it is, and any other value as JSON. */
  run(
    agent: Agent,
    args: z.infer<z.ZodObject<Shape>>,
    context: ServerContext,
  ): Promise<object | string | InputRequiredResult>;
}

/** It only ties the type of `args` to `inputs`. */
export const agentTool = <Shape extends z.ZodRawShape>(tool: AgentTool<Shape>): AgentTool =>
  tool as unknown as AgentTool;

export const server = z.string().describe("The server's name, as list_servers gives it");
