const FIRST_CAPACITY = 1024;

/** A binary heap of slots, with the least key on top. */
export class Queue {
  size = 0;
  keys: Float32Array = new Float32Array(FIRST_CAPACITY);
  slots: Int32Array = new Int32Array(FIRST_CAPACITY);

  push(key: number, slot: number): void {
    if (this.size === this.keys.length) this.grow();
    const { keys, slots } = this;
    let at = this.size++;
    for (let parent = (at - 1) >> 1; at > 0 && keys[parent] > key; at = parent, parent = (at - 1) >> 1) {
      keys[at] = keys[parent];
      slots[at] = slots[parent];
    }
    keys[at] = key;
    slots[at] = slot;
  }

  pop(): number {
    const top = this.slots[0];
    const last = --this.size;
    this.replaceTop(this.keys[last], this.slots[last]);
    return top;
  }

  replaceTop(key: number, slot: number): void {
    const { keys, slots, size } = this;
    let at = 0;
    for (let child = 1; child < size; at = child, child = at * 2 + 1) {
      if (child + 1 < size && keys[child + 1] < keys[child]) child++;
      if (keys[child] >= key) break;
      keys[at] = keys[child];
      slots[at] = slots[child];
    }
    keys[at] = key;
    slots[at] = slot;
  }

  private grow(): void {
    const { keys, slots, size } = this;
    this.keys = new Float32Array(size * 2);
    this.slots = new Int32Array(size * 2);
    this.keys.set(keys);
    this.slots.set(slots);
  }
}
