const MiB = 1024 * 1024;

/** Limits that hold wherever a server runs. docs/limits.md lists them for users. */
export const limits = {
  requestBytes: 4 * MiB,
  /** This is what the official SDKs read of one line, so an export takes as much. */
  stdioLineBytes: 10 * MiB,
  resultBytes: 16 * MiB,
  definitionBytes: 32 * MiB,
  /** What an imported archive may unpack to, leaving out node_modules. */
  unpackedBytes: 128 * MiB,
  items: 2_000,
  files: 5_000,
  jsonDepth: 128,
  uriLength: 8_192,
  defaultTimeoutMs: 30_000,
  maxTimeoutMs: 15 * 60_000,
  maxTaskMs: 24 * 3_600_000,
  /** The calls that one process runs at once, and the data that they are expected to handle. Others wait. */
  runningCalls: 2_000,
  runningBytes: 16 * MiB,
  /** The answers that one process holds for clients which read slowly, and how long a client may read nothing. */
  unreadBytes: 192 * MiB,
  unreadMs: 30_000,
  /** A client that sends nothing for this long in the middle of a large request loses its connection. */
  unsentMs: 30_000,
  /** What one notification stream may leave unread. */
  unreadStreamBytes: 1 * MiB,
  buildMs: 30_000,
  viewBytes: 8 * MiB,
  /** A server has this long to load, or its calls' time limit if that is longer. */
  loadMs: 10_000,
  /** How long a question waits for its answer. */
  answerMs: 15 * 60_000,
  /** What a call carries between rounds, encrypted. The client must be able to send it back. */
  stateBytes: 2 * MiB,
  /** What an `http` handler reads of an answer, and the characters of text that it passes on. */
  upstreamBytes: 10 * MiB,
  upstreamText: 1_000_000,
  /** The requests with a locked value that one sandbox has open, and their bodies together. Others wait. */
  lockedRequests: 256,
  lockedRequestBytes: 16 * MiB,
  /** Requests of one call that the call log keeps, and the characters of each body. */
  loggedRequests: 10,
  loggedBody: 8_192,
  /** The statements and the calls of other tools that it keeps, and the characters of each text in them. */
  loggedSteps: 50,
  loggedStepText: 2_000,
  /** The rows of an `sql` handler that sets no `maxRows`, and the connections to one database. */
  sqlRows: 500,
  sqlConnections: 5,
  installMs: 3 * 60_000,
  /** Characters of what a playground run records for a test. */
  recordingText: 1_000_000,
  storeBytes: 32 * MiB,
  storeKeys: 10_000,
  storeKeyLength: 512,
  storeValueBytes: 1 * MiB,
  /** Characters of one call's arguments, result or console line that the call log keeps. */
  loggedText: 16_384,
  /** Console lines of one call that the call log keeps. */
  loggedLines: 200,
} as const;

export function mebibytes(bytes: number): string {
  return `${bytes / MiB} MiB`;
}
