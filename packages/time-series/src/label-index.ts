/** Names and values in turn. A name may come twice. */
export type Labels = readonly string[];

/** Holds for a series with this label and one of these values, or with any value; or, if negated, for every other. */
export interface Matcher {
  name: string;
  values: ReadonlySet<string> | undefined;
  isNegated: boolean;
}

export function labelValue(labels: Labels, name: string): string | undefined {
  for (let i = 0; i < labels.length; i += 2) if (labels[i] === name) return labels[i + 1];
  return undefined;
}

/** Whether the index can list the series for which it holds. A query needs one such. */
export function isSelective({ values, isNegated }: Matcher): boolean {
  return values !== undefined && !isNegated;
}

/** Finds series by their labels, which must not change while they are in it. */
export class LabelIndex<Item extends { readonly labels: Labels }> {
  /** Many values, such as a host's name, belong to one series, which then needs no set. */
  private readonly names = new Map<string, Map<string, Item | Set<Item>>>();

  /** The number of distinct pairs of a name and a value. */
  get size(): number {
    let size = 0;
    for (const values of this.names.values()) size += values.size;
    return size;
  }

  add(item: Item): void {
    const { labels } = item;
    for (let i = 0; i < labels.length; i += 2) {
      const values = this.names.get(labels[i]) ?? new Map<string, Item | Set<Item>>();
      this.names.set(labels[i], values);
      const others = values.get(labels[i + 1]) ?? item;
      if (others instanceof Set) others.add(item);
      else values.set(labels[i + 1], others === item ? item : new Set([others, item]));
    }
  }

  delete(item: Item): void {
    const { labels } = item;
    for (let i = 0; i < labels.length; i += 2) {
      const values = this.names.get(labels[i]);
      const items = values?.get(labels[i + 1]);
      if (items instanceof Set) items.delete(item);
      if (items === item || (items instanceof Set && items.size === 0)) values?.delete(labels[i + 1]);
      if (values?.size === 0) this.names.delete(labels[i]);
    }
  }

  /** It visits only the series of the most selective matcher. */
  find(matchers: readonly Matcher[]): Item[] {
    let fewest: (Item | Set<Item>)[] = [];
    let least = Number.POSITIVE_INFINITY;
    for (const { name, values = [] } of matchers.filter(isSelective)) {
      const lists = [...values].flatMap((value) => this.names.get(name)?.get(value) ?? []) as typeof fewest;
      const count = lists.reduce((sum, items) => sum + (items instanceof Set ? items.size : 1), 0);
      if (count < least) [fewest, least] = [lists, count];
    }
    const found: Item[] = [];
    for (const items of fewest)
      for (const item of items instanceof Set ? items : [items])
        if (matchers.every((matcher) => holds(matcher, item.labels))) found.push(item);
    return fewest.length > 1 ? [...new Set(found)] : found;
  }
}

function holds({ name, values, isNegated }: Matcher, labels: Labels): boolean {
  for (let i = 0; i < labels.length; i += 2)
    if (labels[i] === name && (values === undefined || values.has(labels[i + 1]))) return !isNegated;
  return isNegated;
}
