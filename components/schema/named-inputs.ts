import { createContext, type ReactNode } from "react";
import type { Rename } from "@/components/draft/use-rename";

/** What a list of inputs does in place of changing only itself, since other places name them. `within` leads to the list. */
export interface InputActions {
  rename(within: string[]): Rename;
  remove(path: string[]): void;
  /** What to add to the news of a rename, about what may still use the former name. */
  remark(path: string[]): string;
  /** The control that fixes a tool's input to a value. It shows while the input is `open` or fixed. */
  source(name: string, open: boolean): ReactNode;
  /** Why a place that names the input could not follow it to this name. */
  nameFault(path: string[], name: string): string | undefined;
}

/** Nothing names an output, so outputs have none. */
export const NamedInputs = createContext<InputActions | undefined>(undefined);
