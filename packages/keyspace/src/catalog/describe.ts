import { Labels, type Tree } from '../tree-reply';
import { type Command, FLAG_NAMES, Flag, words } from './command';
import type { Complexities } from './complexity';
import type { KeySpec } from './key-specs';
import type { Offer } from './offer';
import { type ArgumentDoc, parseSyntax } from './syntax';

/** A command as COMMAND INFO shows it. */
export function commandInfo(command: Command, offer: Offer): Tree {
  const { shownFlags } = command.spec;
  const flags = FLAG_NAMES.filter((name, bit) =>
    shownFlags ? words(shownFlags).includes(name) : 1 << bit < Flag.MayReplicate && command.is(1 << bit),
  );
  const subcommands = command.subcommands
    .filter((each) => offer.has(each))
    .map((each) => commandInfo(each, offer));
  return [
    command.shownName,
    offer.arityOf(command),
    new Labels(flags),
    ...legacyKeyRange(command.keys),
    new Labels(command.categories().map((name) => `@${name}`)),
    new Set(words(command.spec.tips)),
    new Set(command.keys.map(keySpecInfo)),
    subcommands.length > 0 ? subcommands : new Set(),
  ];
}

/** A command as COMMAND DOCS shows it. */
export function commandDocs(command: Command, offer: Offer, complexities: Complexities): Tree {
  const { spec, group } = command;
  const subcommands = command.subcommands.filter((each) => offer.has(each));
  const missing = offer.missingFrom(command).flatMap(({ options }) => words(options));
  return {
    summary: spec.summary,
    since: group === 'module' ? undefined : spec.since,
    group,
    complexity: complexities.byCommand.get(command.fullName),
    arguments: spec.syntax ? without(missing, parseSyntax(spec.syntax)).map(argumentDocs) : undefined,
    subcommands:
      subcommands.length > 0
        ? new Map(subcommands.map((each) => [each.fullName, commandDocs(each, offer, complexities)]))
        : undefined,
  };
}

function without(options: string[], docs: ArgumentDoc[]): ArgumentDoc[] {
  const isMissing = (doc: ArgumentDoc): boolean => {
    const { token = '', type, arguments: parts = [] } = doc;
    if (type === 'oneof') return parts.every(isMissing);
    return type === 'block' ? isMissing(parts[0]) : options.includes(token);
  };
  return docs
    .filter((doc) => !isMissing(doc))
    .map((doc) => ({ ...doc, arguments: doc.arguments && without(options, doc.arguments) }));
}

function argumentDocs({ name, type, token, flags, arguments: parts }: ArgumentDoc): Tree {
  return {
    name,
    type,
    display_text: parts === undefined ? name : undefined,
    token,
    flags: flags.length > 0 ? new Labels(flags) : undefined,
    arguments: parts?.map(argumentDocs),
  };
}

/** First key, last key and step: the leading run of plain ranges, for clients older than key specs. */
function legacyKeyRange(specs: readonly KeySpec[]): number[] {
  let range = [0, 0, 0];
  for (const { begin, find } of specs) {
    if (begin.type !== 'index' || find.type !== 'range') continue;
    const last = find.last < 0 ? find.last : begin.index + find.last;
    if (range[0] === 0) range = [begin.index, last, find.step];
    else if (find.step === 1 && begin.index === range[1] + 1) range[1] = last;
  }
  return range;
}

function keySpecInfo({ flags, begin, find }: KeySpec): Tree {
  return {
    flags: new Labels(words(flags)),
    begin_search: { type: begin.type, spec: beginInfo(begin) },
    find_keys: { type: find.type, spec: findInfo(find) },
  };
}

function beginInfo(begin: KeySpec['begin']): Tree {
  if (begin.type === 'index') return { index: begin.index };
  return begin.type === 'keyword' ? { keyword: begin.keyword, startfrom: begin.from } : {};
}

function findInfo(find: KeySpec['find']): Tree {
  if (find.type === 'range') return { lastkey: find.last, keystep: find.step, limit: find.limit };
  return find.type === 'keynum' ? { keynumidx: 0, firstkey: 1, keystep: find.step } : {};
}
