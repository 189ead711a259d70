import { type Definition, FORMAT } from "@/runtime/definition/types";
import { github } from "./github";
import { timeZones } from "./time-zones";

export interface Starter {
  label: string;
  hint: string;
  definition: Definition;
}

export const STARTERS: Starter[] = [
  {
    label: "Blank",
    hint: "Add your own tools, resources and prompts.",
    definition: { format: FORMAT, name: "my-server" },
  },
  { label: "Time zones", hint: "One of each kind of item. Needs no network or set-up.", definition: timeZones },
  { label: "HTTP API", hint: "Calls GitHub, with an allowed host and an optional secret.", definition: github },
];
