import { createContext } from "react";

/** Called just before a change that throws part of a schema away, so that it can be offered for undoing. */
export const AnnounceLoss = createContext<(message: string) => void>(() => {});
