/** A state update for a field whose text has been saved. What was typed since it was `sent` stays. */
export function unlessChanged<T>(sent: T, next: T): (now: T) => T {
  return (now) => (now === sent ? next : now);
}
