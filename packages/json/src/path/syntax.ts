import type { Slice } from '@russet/bytes/internals';

export type Segment =
  | { readonly kind: 'names'; readonly names: Slice[] }
  | { readonly kind: 'indexes'; readonly indexes: number[] }
  | { readonly kind: 'slice'; readonly start: number; readonly end: number; readonly step: number }
  | { readonly kind: 'filter'; readonly test: Test }
  /** `*`, and `..`: a value and all that lies under it. */
  | { readonly kind: 'all' | 'descent' };

export type Operator = '==' | '!=' | '<' | '<=' | '>' | '>=' | '=~';

export type Test =
  | { readonly kind: 'or' | 'and'; readonly tests: Test[] }
  | { readonly kind: 'exists'; readonly operand: Operand }
  | {
      readonly kind: 'compare';
      readonly left: Operand;
      readonly operator: Operator;
      readonly right: Operand;
    };

export interface Operand {
  readonly segments: Segment[];
  /** The encoded value, if it is a literal. */
  readonly literal: Uint8Array | undefined;
  /** Its place among the path's `constants`; -1 if it starts at `@`. */
  readonly constant: number;
}

export interface Path {
  readonly segments: Segment[];
  /** The operands that are the same for every value tested, each after those that it contains. */
  readonly constants: Operand[];
  /** One that does not start with `$` stands for a single value in replies. */
  readonly isLegacy: boolean;
}
