/**
 * A Map for entries that come and go with each call. V8 links a Map's outgrown tables together, and they keep deleted
 * values alive until a full collection. Here they keep only an empty box, so a call's objects die young.
 */
export class BusyMap<Value, Key = string> {
  readonly #boxes = new Map<Key, { value: Value | undefined }>();

  get size(): number {
    return this.#boxes.size;
  }

  get(key: Key): Value | undefined {
    return this.#boxes.get(key)?.value;
  }

  set(key: Key, value: Value): void {
    this.#boxes.set(key, { value });
  }

  delete(key: Key): boolean {
    const box = this.#boxes.get(key);
    if (box) box.value = undefined;
    return this.#boxes.delete(key);
  }

  values(): Value[] {
    return Array.from(this.#boxes.values(), ({ value }) => value as Value);
  }
}
