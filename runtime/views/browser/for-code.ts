// What an author's own view finds as the global `mortise`.

import { host, onResult, showError } from "./bridge";

Object.assign(globalThis, { mortise: { ...host, onResult, showError } });
