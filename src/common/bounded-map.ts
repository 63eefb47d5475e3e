/** Forgets its oldest entry when full, for state that any datagram can create. */
export class BoundedMap<Key, Value> extends Map<Key, Value> {
  constructor(private readonly capacity: number) {
    super();
  }

  override set(key: Key, value: Value): this {
    super.set(key, value);
    if (this.size > this.capacity) this.delete(this.keys().next().value as Key);
    return this;
  }
}
