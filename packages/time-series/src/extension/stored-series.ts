import { type Heap, Slice } from '@russet/bytes/internals';
import { LabelIndex, type Labels } from '../label-index';
import { type DuplicatePolicy, Series } from '../series';

// What V8 takes, with a label's share of the index.
const SERIES_BYTES = 250;
const CHUNK_BYTES = 240;
const RULE_BYTES = 480;
const LABEL_TEXT_BYTES = 56;

/** A series in a keyspace, which knows others by their keys. Its texts have one character per byte. */
export class StoredSeries extends Series<string> {
  key = '';
  /** Undefined in a file from before Redis 8, for a series that followed the server's setting. */
  policy: DuplicatePolicy | undefined = undefined;
  private ownLabels: Labels = NO_LABELS;
  private labelBytes = 0;

  get labels(): Labels {
    return this.ownLabels;
  }

  set labels(labels: Labels) {
    this.ownLabels = labels.length === 0 ? NO_LABELS : labels;
    this.labelBytes = labels.reduce((sum, text) => sum + LABEL_TEXT_BYTES + text.length, 0);
  }

  get keyBytes(): Slice {
    return Slice.fromLatin1(this.key);
  }

  get objectBytes(): number {
    const { labelBytes, samples, rules } = this;
    return SERIES_BYTES + labelBytes + samples.chunks.length * CHUNK_BYTES + rules.length * RULE_BYTES;
  }

  /** A copy has no rules. */
  clone(heap: Heap): StoredSeries {
    const { retention, ignoreTime, ignoreValue, policy, labels } = this;
    return Object.assign(new StoredSeries(this.samples.clone(heap)), {
      retention,
      ignoreTime,
      ignoreValue,
      policy,
      labels,
    });
  }
}

const NO_LABELS: Labels = [];

/** One for all databases of an engine. A series stays in it until it is freed, so a query checks what it finds. */
export class SeriesIndex extends LabelIndex<StoredSeries> {}
