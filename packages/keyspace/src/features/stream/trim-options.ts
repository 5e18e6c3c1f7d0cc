import type { Slice } from '@russet/bytes';
import { type ReferencePolicy, type Stream, StreamId, type TrimRule } from '@russet/containers/internals';
import { integerArgument } from '../../arguments';
import { type CommandError, failure } from '../../errors';
import type { Client } from '../../runtime/client';
import type { FeedArgument } from '../../runtime/feed';
import { idArgument } from './ids';

export const POLICY_SYNTAX = '[KEEPREF | DELREF | ACKED]';
export const TRIM_SYNTAX = '<MAXLEN | MINID> [= | ~] threshold [LIMIT count]';

const NO_LIMIT_GIVEN = -1;

export function policyNamed(word: Slice): ReferencePolicy | undefined {
  if (word.is('keepref')) return 'keep';
  if (word.is('delref')) return 'delete';
  return word.is('acked') ? 'acked' : undefined;
}

export function syntaxError(cause: string): CommandError {
  return failure(`syntax error, ${cause}`);
}

/** The options that XADD and XTRIM share. */
export class TrimOptions implements TrimRule {
  isWanted = false;
  maxLength = 0;
  minId: StreamId | undefined = undefined;
  approximate = false;
  limit = NO_LIMIT_GIVEN;
  policy: ReferencePolicy | undefined = undefined;
  private readonly threshold = new StreamId();

  reset(): void {
    this.isWanted = false;
    this.minId = undefined;
    this.approximate = false;
    this.limit = NO_LIMIT_GIVEN;
    this.policy = undefined;
  }

  /** Reads the option at `at`, and returns the index after it: `at` itself if it is none of these. */
  read(args: Slice[], at: number): number {
    const word = args[at];
    if (at + 1 < args.length) {
      if (word.is('maxlen') || word.is('minid')) return this.readThreshold(args, at);
      if (word.is('limit')) {
        this.limit = integerArgument(args[at + 1]);
        if (this.limit < 0) throw failure('The LIMIT argument must be >= 0.');
        return at + 2;
      }
    }
    if (this.policy !== undefined) return at;
    this.policy = policyNamed(word);
    return this.policy === undefined ? at : at + 1;
  }

  /** Checks the options against each other, and settles the limit. */
  finish({ core }: Client, isRequired: boolean): void {
    if (this.limit > 0 && !this.isWanted)
      throw syntaxError('LIMIT cannot be used without specifying a trimming strategy');
    if (isRequired && !this.isWanted) throw syntaxError('XTRIM must be called with a trimming strategy');
    if (core.isReplaying) {
      // Redis turns ~ into = for its replicas, but leaves LIMIT in place.
      this.limit = 0;
    } else if (this.limit !== NO_LIMIT_GIVEN) {
      if (!this.approximate) throw syntaxError('LIMIT cannot be used without the special ~ option');
    } else if (this.approximate) {
      this.limit = Math.min(100 * core.context.limits.streamNodeMaxEntries || 10_000, 1_000_000);
    }
    if (this.limit <= 0) this.limit = Infinity;
  }

  apply(stream: Stream): number {
    return this.isWanted ? stream.trimBy(this, this.policy ?? 'keep') : 0;
  }

  /**
   * Adds the options for the same trim elsewhere, once it is done. What ~ removes depends on the size of nodes, but
   * it is always the oldest entries that the policy allows, so the length that was left says it all.
   */
  addReplayed(replayed: FeedArgument[], stream: Stream): FeedArgument[] {
    if (this.policy === 'delete') replayed.push('DELREF');
    else if (this.policy === 'acked') replayed.push('ACKED');
    replayed.push('MAXLEN', '=', stream.length);
    return replayed;
  }

  private readThreshold(args: Slice[], at: number): number {
    if (this.isWanted) throw syntaxError('MAXLEN and MINID options at the same time are not compatible');
    const hasSign = at + 2 < args.length && (args[at + 1].is('~') || args[at + 1].is('='));
    const threshold = args[hasSign ? at + 2 : at + 1];
    this.isWanted = true;
    this.approximate = hasSign && args[at + 1].is('~');
    if (args[at].is('minid')) {
      this.minId = idArgument(threshold, this.threshold);
    } else {
      this.maxLength = integerArgument(threshold);
      if (this.maxLength < 0) throw failure('The MAXLEN argument must be >= 0.');
    }
    return hasSign ? at + 3 : at + 2;
  }
}
