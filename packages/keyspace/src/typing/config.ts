import type { SERIES } from '../version';

/**
 * The `config` option. `Text` is inferred from the strings in it: if one is known only at run time, any string will do.
 * `& {}` keeps a setting's choices among an editor's completions.
 */
export type ConfigOf<Settings, Text = string> = {
  [Name in keyof Settings]?: Settings[Name] | (string extends Text ? Text & {} : never);
};

export type Whole = number | `${number}`;
export type YesOrNo = boolean | 'yes' | 'no';

type Unit = '' | 'b' | 'k' | 'kb' | 'm' | 'mb' | 'g' | 'gb';
/** In bytes, or such as `'1gb'`. */
export type Size = number | `${number}${Unit | Uppercase<Unit> | Capitalize<Unit>}`;

type Series = (typeof SERIES)[number];
/** Of Redis, such as `'7.2'` or `'7.2.4'`. */
export type Release = Series | `${Series}.${number}`;
