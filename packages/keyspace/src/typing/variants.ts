// Entries of `Commands` for replies that depend on the arguments. No value has these types.

/** By the second word, in upper case. `Alone` is the reply without one. */
export interface Subcommands<Table, Alone = never> {
  '~variant': { subcommands: Table; alone: Alone };
}

/** `Then` if the call has more than `Arity` words, counting the name. */
export interface IfMore<Arity, Then, Else> {
  '~variant': { moreThan: Arity; yes: Then; no: Else };
}

/**
 * `Then` if `Option`, in upper case, follows the first `Arity` words. With `Before`, the options are instead those
 * between the key and the first such word.
 */
export interface IfOption<Arity, Option, Then, Else, Before = never> {
  '~variant': { after: Arity; option: Option; yes: Then; no: Else; before: Before };
}
