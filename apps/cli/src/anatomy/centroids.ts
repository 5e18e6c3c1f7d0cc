// A t-digest.
import { Slice } from '@russet/bytes';
import type { TDigest } from '@russet/probabilistic';
import { T_DIGEST } from '@russet/probabilistic/extension';
import { plural } from '../common/text';
import { alignmentOf, printOf } from './changes';
import type { Changeable, Dissection, View } from './model';
import { onPage, pageOf } from './pages';
import { extensionAnatomist, type Occasion, type Specimen, type Spot } from './specimen';

const PAGE_CENTROIDS = 64;

export interface Centroid extends Changeable {
  at: number;
  mean: number;
  weight: number;
  /** Whether the quantile that was asked for lies in it. */
  isSought: boolean;
}

export interface CentroidsStructure {
  kind: 'centroids';
  /** Those of the page. */
  merged: Centroid[];
  waiting: Centroid[];
  /** The greatest weight of all. */
  heaviest: number;
}

type Memory = { prints: number[]; size: number };

/** A read merges the waiting values too, but what the digest stands for is then the same. */
function changeIn({ change }: Occasion<Memory>) {
  return change?.before.size === change?.after.size ? undefined : alignmentOf(change);
}

class Centroids implements Specimen<Memory> {
  private readonly entries: { mean: number; weight: number }[];

  constructor(private readonly digest: TDigest) {
    this.entries = digest.entries(0, digest.merged + digest.waiting);
  }

  remember(): Memory {
    const prints = this.entries.map(({ mean, weight }) => printOf(Slice.from(`${weight}`), undefined, mean));
    return { prints, size: this.digest.size };
  }

  locate({ sought }: View, occasion: Occasion<Memory>): Spot | undefined {
    const position = sought
      ? this.nearest(Number(`${sought}`))
      : (changeIn(occasion)?.position ?? this.quantileAsked(occasion)?.position);
    return position === undefined ? undefined : { position, isFound: sought !== undefined };
  }

  dissect(view: View, occasion: Occasion<Memory>): Dissection {
    const { digest, entries } = this;
    const { compression, size, min, max, merged, capacity } = digest;
    const page = pageOf(
      view.isAligned ? { ...view, count: PAGE_CENTROIDS } : view,
      entries.length,
      'centroids',
    );
    const change = changeIn(occasion);
    const asked = view.sought ? undefined : this.quantileAsked(occasion);
    const centroids = onPage(entries, page).map((entry, i) => {
      const at = page.from + i;
      return { ...entry, at, isChanged: change?.isNew(at), isSought: at === asked?.position };
    });
    return {
      facts: { values: size, ...(size > 0 && { least: `${min}`, greatest: `${max}` }), compression },
      headroom: [
        { measure: 'places in the list', used: entries.length, limit: capacity - 1, outcome: 'a merge' },
      ],
      page,
      structure: {
        kind: 'centroids',
        merged: centroids.filter(({ at }) => at < merged),
        waiting: centroids.filter(({ at }) => at >= merged),
        heaviest: entries.reduce((most, { weight }) => Math.max(most, weight), 1),
      },
      seeks: 'value',
      finding: asked?.finding,
    };
  }

  private nearest(value: number): number | undefined {
    if (!Number.isFinite(value)) throw new RangeError('A t-digest holds only finite numbers.');
    const gap = (position: number) => Math.abs(this.entries[position].mean - value);
    const positions = [...this.entries.keys()];
    return positions.reduce((best, at) => (gap(at) < gap(best) ? at : best), positions[0]);
  }

  /** Only while no value waits, as asking would merge it. */
  private quantileAsked({ command }: Occasion<Memory>): { position: number; finding: string } | undefined {
    const { digest, entries } = this;
    const fraction = command?.name === 'tdigest.quantile' ? Number(`${command.args[2]}`) : Number.NaN;
    if (Number.isNaN(fraction) || digest.waiting > 0 || digest.size === 0) return undefined;
    let position = 0;
    for (let upTo = entries[0].weight; upTo <= fraction * digest.size && position < entries.length - 1; )
      upTo += entries[++position].weight;
    const estimate = Number(digest.quantile(fraction).toPrecision(6));
    const home = `a centroid of ${plural(entries[position].weight, 'value')}`;
    return { position, finding: `The quantile ${fraction} lies in ${home}, and is put at ${estimate}.` };
  }
}

export const T_DIGESTS = extensionAnatomist(T_DIGEST, ({ current }) => new Centroids(current));
