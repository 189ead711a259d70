import { useEffect } from "react";

export interface Command {
  label: string;
  /** Shown beside it, and searched too. */
  hint?: string;
  onSelect(): void;
}

export interface ScreenCommands {
  commands: Command[];
  /** Opens an item without leaving the screen. */
  open(rowId: string): void;
}

let current: ScreenCommands | undefined;

export const screenCommands = (): ScreenCommands | undefined => current;

/** Adds a screen's own commands to the palette, for as long as it is shown. */
export function useScreenCommands(commands: ScreenCommands): void {
  useEffect(() => {
    current = commands;
    return () => {
      current = undefined;
    };
  });
}
