import { type BytesLike, invariant, Slice } from '@russet/bytes/internals';
import {
  LimitError,
  MAX_CAPACITY,
  MAX_EXPANSION,
  requireProbability,
  requireSize,
  requireWithin,
} from '../memory/limits';
import { type Allocator, allocateAll, allocatorOf, type BlockVisitor, totalLength } from '../memory/region';
import { ItemHashes, Layer } from './layer';
import { type LayerShape, shapeFor } from './shape';

export interface BloomOptions {
  /** How many items the first layer takes; by default 100. */
  capacity?: number;
  /** The share of false positives; by default 0.01. Above 0.25 it counts as 0.25. */
  errorRate?: number;
  /** How many times larger each further layer is; by default 2. With 0 there is none. */
  expansion?: number;
  /** With false there is no further layer either. */
  scaling?: boolean;
}

/** @internal All of a filter but its bits. */
export interface BloomHeader {
  flags: number;
  expansion: number;
  layers: readonly { shape: LayerShape; items: number }[];
}

export const DEFAULT_BLOOM = { capacity: 100, errorRate: 0.01, expansion: 2 };

const MAX_ERROR_RATE = 0.25;

enum Flag {
  AnySize = 1,
  WideHashes = 4,
  NonScaling = 8,
}

let sharedHashes: ItemHashes | undefined;

/**
 * A set that may wrongly say that it has an item, but never that it lacks one. An item sets a few bits of the newest
 * layer. A full layer is followed by a larger one with half the error rate, so that the rates add up to the one asked for.
 */
export class BloomFilter {
  /** @internal */
  readonly flags: number;
  readonly expansion: number;
  private newest: Layer;

  constructor(options?: BloomOptions);
  /** @internal */
  constructor(source: BloomOptions | BloomHeader, allocator: Allocator);
  constructor(source: BloomOptions | BloomHeader = {}, allocator = allocatorOf()) {
    const { flags, expansion, layers } = 'layers' in source ? source : headerFor(source);
    const bytes = totalLength(layers.map(({ shape }) => shape));
    requireSize(bytes);
    allocator.reserve(bytes);
    this.flags = flags;
    this.expansion = expansion;
    this.newest = allocateAll(
      layers,
      ({ shape, items }, older?: Layer) => new Layer(allocator.heap, shape, items, older),
    )[layers.length - 1];
  }

  /** The number of times that `add` has said true. */
  get size(): number {
    return this.layers.reduce((sum, { items }) => sum + items, 0);
  }

  /** Of the present layers together. */
  get capacity(): number {
    return this.layers.reduce((sum, { shape }) => sum + shape.capacity, 0);
  }

  get isScaling(): boolean {
    return (this.flags & Flag.NonScaling) === 0 && this.expansion > 0;
  }

  /** @internal */
  get hasWideHashes(): boolean {
    return (this.flags & Flag.WideHashes) !== 0;
  }

  /** @internal Oldest first. */
  get layers(): Layer[] {
    const layers: Layer[] = [];
    for (let layer: Layer | undefined = this.newest; layer; layer = layer.older) layers.push(layer);
    return layers.reverse();
  }

  /** @internal */
  get layerCount(): number {
    let count = 1;
    for (let layer = this.newest.older; layer; layer = layer.older) count++;
    return count;
  }

  has(item: BytesLike): boolean {
    return this.reports(this.hashesOf(item));
  }

  /** False if the filter seems to have the item already. Throws `LimitError` if it is full. */
  add(item: BytesLike): boolean;
  /** @internal */
  add(item: BytesLike, allocator: Allocator): boolean;
  add(item: BytesLike, allocator?: Allocator): boolean {
    const hashes = this.hashesOf(item);
    if (this.reports(hashes)) return false;
    if (this.newest.items >= this.newest.shape.capacity) this.grow(allocator);
    this.newest.add(hashes);
    return true;
  }

  /** For each layer, oldest first, the bits that stand for an item. */
  probes(item: BytesLike): number[][] {
    const hashes = this.hashesOf(item);
    return this.layers.map(({ shape }) =>
      Array.from({ length: shape.hashes }, (_, i) => hashes.probe(i, shape.bits)),
    );
  }

  check(): void {
    for (const { shape, length } of this.layers)
      invariant(length === shape.length && shape.bits <= length * 8, "a layer's bits fit its bytes");
  }

  /** @internal */
  visitBlocks(visit: BlockVisitor): void {
    for (let layer: Layer | undefined = this.newest; layer; layer = layer.older) layer.visitBlocks(visit);
  }

  private hashesOf(item: BytesLike): ItemHashes {
    sharedHashes ??= new ItemHashes();
    return sharedHashes.of(Slice.from(item), this.hasWideHashes);
  }

  private reports(hashes: ItemHashes): boolean {
    for (let layer: Layer | undefined = this.newest; layer; layer = layer.older)
      if (layer.has(hashes)) return true;
    return false;
  }

  private grow(allocator: Allocator | undefined): void {
    if (!this.isScaling) throw new LimitError('non scaling filter is full');
    const { heap, shape: last } = this.newest;
    const shape = shapeFor(last.capacity * this.expansion, last.errorRate / 2);
    requireSize(totalLength(this.layers) + shape.length);
    allocator?.reserve(shape.length);
    this.newest = new Layer(heap, shape, 0, this.newest);
  }
}

function headerFor(options: BloomOptions): BloomHeader {
  const {
    capacity = DEFAULT_BLOOM.capacity,
    errorRate = DEFAULT_BLOOM.errorRate,
    expansion = DEFAULT_BLOOM.expansion,
    scaling = true,
  } = options;
  requireWithin('capacity', capacity, 1, MAX_CAPACITY);
  requireWithin('expansion', expansion, 0, MAX_EXPANSION);
  const rate = Math.min(requireProbability('errorRate', errorRate), MAX_ERROR_RATE);
  const isScaling = scaling && expansion > 0;
  return {
    flags: Flag.AnySize | Flag.WideHashes | (isScaling ? 0 : Flag.NonScaling),
    expansion,
    layers: [{ shape: shapeFor(capacity, isScaling ? rate / 2 : rate), items: 0 }],
  };
}
