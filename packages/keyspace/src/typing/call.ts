// How the words of a call decide its type. docs/typescript.md is the guide.

import type { Argument } from '../embed/argument-encoder';
import type { Reply } from '../embed/reply';
import type { Commands } from './commands.generated';
import type { IfMore, IfOption, Subcommands } from './variants';

export type CommandName = keyof Commands<string> | Lowercase<keyof Commands<string>>;

/**
 * The words of a call, if each literal among its name and subcommand is known. Otherwise the words that it should have
 * had, from which the compiler makes its message and the editor its completions.
 */
export type KnownCommand<Words extends readonly unknown[], Options = never> =
  CallTyping.IsKnown<Words[0], keyof Commands<string>> extends true
    ? CallTyping.IsKnown<Words[1], CallTyping.SubcommandName<Words[0]>> extends true
      ? Words
      : readonly [
          name: Words[0],
          subcommand: CallTyping.EitherCase<CallTyping.SubcommandName<Words[0]>>,
          ...args: (Argument | Options)[],
        ]
    : readonly [name: CommandName, ...args: (Argument | Options)[]];

/** The reply to these words, with bulk strings as `Text`. */
export type ReplyTo<Words extends readonly unknown[], Text = string> = CallTyping.Choose<
  CallTyping.LookUp<Words[0], Commands<Text>, Text>,
  Words,
  Text
>;

/**
 * The steps, which are no stable interface. They are public because the declaration of a user's generic function may
 * have to name them: the compiler would otherwise spell out their recursion until its memory ends.
 */
export declare namespace CallTyping {
  export type EitherCase<Name extends string> = Name | Lowercase<Name>;

  /** False for `string`, and for patterns such as `user:${string}`. */
  export type IsLiteral<Word extends string> = Record<never, never> extends Record<Word, true> ? false : true;

  export type IsKnown<Word, Names> = Word extends string
    ? IsLiteral<Word> extends true
      ? Uppercase<Word> extends Names
        ? true
        : false
      : true
    : true;

  export type SubcommandName<Name> = NamesIn<LookUp<Name, Commands<string>, string>>;
  export type NamesIn<Entry> =
    Entry extends Subcommands<infer Table, unknown> ? keyof Table & string : string;

  export type LookUp<Word, Table, Text> = Word extends string
    ? Uppercase<Word> extends keyof Table
      ? Table[Uppercase<Word>]
      : Reply<Text>
    : Reply<Text>;

  export type Choose<Entry, Words extends readonly unknown[], Text> = Entry extends { '~variant': unknown }
    ? Entry extends Subcommands<infer Table, infer Alone>
      ? Words['length'] extends 1
        ? Alone
        : Choose<LookUp<Words[1], Table, Text>, Words, Text>
      : Entry extends IfMore<infer Arity, infer Then, infer Else>
        ? Choose<Either<HasAny<Drop<Words, Arity>>, Then, Else>, Words, Text>
        : Entry extends IfOption<infer Arity, infer Option, infer Then, infer Else, infer Before>
          ? Choose<Either<HasOption<Words, Arity, Option, Before>, Then, Else>, Words, Text>
          : never
    : Entry;

  /** The tests below give `boolean`, and so both replies, when only the run time can tell. */
  export type Either<Test, Then, Else> = Test extends true ? Then : Else;

  export type HasAny<Words> = Words extends readonly []
    ? false
    : Words extends readonly [unknown, ...unknown[]]
      ? true
      : boolean;

  export type HasOption<Words, Arity, Option, Before> =
    Drop<Words, Arity> extends readonly []
      ? false
      : Search<Drop<Words, [Before] extends [never] ? Arity : 2>, Option, Before>;

  export type Search<Words, Option, Before, SoFar = false> = Words extends readonly [
    infer Word,
    ...infer Rest,
  ]
    ? [Word, Is<Word, Option>] extends [Before, false]
      ? SoFar
      : Is<Word, Option> extends true
        ? true
        : Search<Rest, Option, Before, SoFar | Is<Word, Option>>
    : Words extends readonly (infer Word)[]
      ? SoFar | Is<Word, Option>
      : never;

  export type Is<Word, Option> = Word extends number | bigint | `${number}`
    ? false
    : Word extends string
      ? IsLiteral<Word> extends true
        ? Uppercase<Word> extends Option
          ? true
          : false
        : boolean
      : boolean;

  /** It stops at a spread, whose words may lie on either side. */
  export type Drop<Words, Count, Dropped extends 0[] = []> = Dropped['length'] extends Count
    ? Words
    : Words extends readonly [unknown, ...infer Rest]
      ? Drop<Rest, Count, [...Dropped, 0]>
      : Words;

  /** A call that waits may end with `{ signal }`. */
  export type WithoutOptions<Words> = Words extends readonly [...infer Rest, infer Last]
    ? Last extends Argument
      ? Words
      : Rest
    : Words;
}
