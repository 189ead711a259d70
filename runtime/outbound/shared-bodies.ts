// Copying an answer's stream is costly, so Mortise's own handlers share with the log what they have read or made.

/** A step that makes an answer itself notes its text here. */
export const knownTexts = new WeakMap<Response, string>();

/** In the options of `fetch`, this promises that a successful answer will be read, and its bytes given to its listener. */
export const SHARES_BODY = Symbol("shares its body");

/** It is given each chunk of a body, and then nothing if the body ends well. */
export type BodyListener = (chunk?: Uint8Array) => void;

/** The log leaves a listener here for each answer whose body is shared. */
export const bodyListeners = new WeakMap<Response, BodyListener>();
