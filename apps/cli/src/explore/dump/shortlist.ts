/** Keeps the first few of any number of items, by an order. */
export class Shortlist<Item> {
  /** An item that comes after this one need not be offered. */
  bar: Item | undefined = undefined;
  private items: Item[] = [];

  constructor(
    private readonly size: number,
    private readonly compare: (a: Item, b: Item) => number,
  ) {}

  offer(item: Item): void {
    if (this.items.push(item) < 2 * this.size) return;
    this.items = this.sorted();
    this.bar = this.items.at(-1);
  }

  sorted(): Item[] {
    return this.items.sort(this.compare).slice(0, this.size);
  }
}
